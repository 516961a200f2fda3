# Copy .env.example to .env and fill it in, then: docker-compose up --build --detach
# To add capacity: docker-compose up --detach --scale dispatcher-bulk=4

x-tidings: &tidings
  build: .
  # Carries the optional settings, and the credentials that the providers file names.
  env_file: ${ENV_FILE:-.env}
  environment:
    HOST: 0.0.0.0
    PORT: 4000
    EVENTSTORE_URL: esdb://eventstore:2113?tls=false
    DATABASE_URL: postgres://tidings:${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD in .env}@postgres:5432/tidings
    AMQP_URL: amqp://tidings:${RABBITMQ_PASSWORD:?set RABBITMQ_PASSWORD in .env}@rabbitmq:5672
    REDIS_URL: redis://:${REDIS_PASSWORD:?set REDIS_PASSWORD in .env}@redis:6379
    TIDINGS_SECRET: ${TIDINGS_SECRET:?set TIDINGS_SECRET in .env to at least 16 random characters}
    TIDINGS_ADMIN_KEY: ${TIDINGS_ADMIN_KEY:?set TIDINGS_ADMIN_KEY in .env to at least 16 random characters}
  volumes:
    - ./config:/app/config:ro
  networks: [default, stores]
  depends_on:
    eventstore: { condition: service_healthy }
    postgres: { condition: service_healthy }
    rabbitmq: { condition: service_healthy }
    redis: { condition: service_healthy }
  init: true
  cap_drop: [ALL]
  security_opt: ['no-new-privileges:true']
  restart: unless-stopped
  # Long enough for calls to providers to finish, so that none ends with an unknown outcome.
  stop_grace_period: 45s

x-store: &store
  networks: [stores]
  restart: unless-stopped
  stop_grace_period: 45s

x-checks: &checks
  interval: 10s
  timeout: 10s
  retries: 6
  start_period: 60s

services:
  api:
    <<: *tidings
    command: serve --roles api
    ports:
      - ${API_ADDRESS:-127.0.0.1:4000}:4000

  worker:
    <<: *tidings
    command: serve --roles projector,iterator,scheduler

  dispatcher-critical:
    <<: *tidings
    command: serve --roles dispatcher --lanes critical

  dispatcher-high:
    <<: *tidings
    command: serve --roles dispatcher --lanes high

  dispatcher-bulk:
    <<: *tidings
    command: serve --roles dispatcher --lanes bulk

  eventstore:
    <<: *store
    image: ${EVENTSTORE_IMAGE:-eventstore/eventstore:21.10.5-buster-slim}
    environment:
      # EventStoreDB checks passwords only over TLS. Without certificates its guard is the internal network.
      EVENTSTORE_INSECURE: 'true'
      EVENTSTORE_RUN_PROJECTIONS: None
    volumes:
      - eventstore-data:/var/lib/eventstore
      - eventstore-logs:/var/log/eventstore
    healthcheck:
      <<: *checks
      test: curl --fail --silent http://127.0.0.1:2113/health/live

  postgres:
    <<: *store
    image: postgres:14.4-bullseye
    # Every Tidings process keeps its own connections.
    command: postgres -c max_connections=300
    shm_size: 256mb
    environment:
      POSTGRES_USER: tidings
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD in .env}
    volumes:
      - postgres-data:/var/lib/postgresql/data
    healthcheck:
      <<: *checks
      # Over TCP, because the server that initialises a new volume answers on the socket.
      test: pg_isready --host 127.0.0.1 --username tidings

  rabbitmq:
    <<: *store
    image: rabbitmq:3.10.5
    # RabbitMQ files its data under the host name.
    hostname: rabbitmq
    # A health check run as root could create the Erlang cookie before the server does, and lock it out.
    user: rabbitmq
    environment:
      RABBITMQ_DEFAULT_USER: tidings
      RABBITMQ_DEFAULT_PASS: ${RABBITMQ_PASSWORD:?set RABBITMQ_PASSWORD in .env}
    volumes:
      - rabbitmq-data:/var/lib/rabbitmq
    healthcheck:
      <<: *checks
      test: rabbitmq-diagnostics --quiet check_port_listener 5672

  redis:
    <<: *store
    image: redis:7.0.2-bullseye
    command: [redis-server, --requirepass, '${REDIS_PASSWORD:?set REDIS_PASSWORD in .env}']
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?set REDIS_PASSWORD in .env}
    volumes:
      - redis-data:/data
    healthcheck:
      <<: *checks
      test: redis-cli ping | grep -q PONG

networks:
  stores:
    internal: true

volumes:
  eventstore-data:
  eventstore-logs:
  postgres-data:
  rabbitmq-data:
  redis-data:
