name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-22.04
    timeout-minutes: 45
    env:
      # Fail, rather than fall back to the double, if no EventStoreDB container starts.
      TEST_EVENTSTORE: real
    steps:
      - uses: actions/checkout@v3
      - uses: actions/setup-node@v3
        with:
          node-version: 16.20.2
      - run: bash .ci/run

  image:
    runs-on: ubuntu-22.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v3
      - name: Make secrets
        run: |
          for name in TIDINGS_SECRET TIDINGS_ADMIN_KEY POSTGRES_PASSWORD RABBITMQ_PASSWORD REDIS_PASSWORD; do
            echo "$name=$(openssl rand -hex 24)"
          done > .env
      - run: docker compose up --build --wait
      - run: curl --fail --retry 20 --retry-delay 3 --retry-all-errors http://127.0.0.1:4000/readyz
      - if: failure()
        run: docker compose logs
