# The full image has the compilers that better-sqlite3 needs where it has no prebuilt binary.
FROM node:16.20.2-bullseye AS manifest
WORKDIR /app
COPY package.json package-lock.json .npmrc ./

FROM manifest AS libraries
RUN npm ci --before=null --ignore-scripts --omit=dev && npm rebuild better-sqlite3

FROM manifest AS build
RUN npm ci --before=null --ignore-scripts && npm rebuild esbuild
COPY . .
RUN npm run build

FROM node:16.20.2-bullseye-slim
ENV NODE_ENV=production HOST=0.0.0.0 PORT=4000 TIDINGS_DATA_DIR=/data
WORKDIR /app
COPY --from=libraries /app/node_modules node_modules
COPY --from=build /app/dist dist
COPY package.json schema.graphql ./
COPY bin bin
RUN install -d -o node -g node -m 700 /data
USER node
VOLUME /data
EXPOSE 4000
HEALTHCHECK --interval=10s --timeout=5s --start-period=30s \
  CMD ["node", "-e", "http.get(`http://127.0.0.1:${process.env.PORT}/healthz`, (r) => process.exit(r.statusCode === 200 ? 0 : 1))"]
ENTRYPOINT ["node", "bin/tidings.js"]
CMD ["serve"]
