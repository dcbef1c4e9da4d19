# Proofmark on one AMD MI210. Run ./setup.sh first; see docs/serving.md.
name: proofmark

x-confined: &confined
  restart: unless-stopped
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  tmpfs: [/tmp]
  logging: { driver: local }

x-proofmark: &proofmark
  <<: *confined
  build: { context: .., dockerfile: deploy/Dockerfile }
  init: true
  depends_on:
    postgres: { condition: service_healthy }
    redis: { condition: service_healthy }

services:
  llama:
    <<: *confined
    # Built for gfx90a among others. Pin it by digest once it works for you.
    image: ${LLAMA_IMAGE:-ghcr.io/ggml-org/llama.cpp:server-rocm}
    command:
      - --model
      - /model.gguf
      - --alias
      - ${MODEL_NAME:?run ./setup.sh}
      - --host
      - 0.0.0.0
      - --port
      - "8080"
      - --n-gpu-layers
      - "999"
      - --parallel
      - ${SLOTS:-4}
      # Divided between the slots.
      - --ctx-size
      - ${CONTEXT_TOKENS:-131072}
      - --sleep-idle-seconds
      - ${IDLE_SECONDS:-1800}
      - --no-slots
      - --no-webui
    user: "65534:65534"
    group_add: ["${GPU_GROUP:?run ./setup.sh}"]
    devices: [/dev/kfd, /dev/dri]
    environment: { HOME: /tmp }
    volumes: ["${MODEL_FILE:?run ./setup.sh}:/model.gguf:ro"]
    networks: [model]

  gateway:
    <<: *proofmark
    command: [gateway, --upstream, "http://llama:8080", --host, 0.0.0.0, --keys, /etc/proofmark/keys.json]
    volumes:
      - gateway:/data
      - ./private/config.json:/data/config.json:ro
      - ./private/keys.json:/etc/proofmark/keys.json:ro
    networks: [model, state, services]
    healthcheck:
      test: [CMD, node, -e, "fetch('http://127.0.0.1:8484/health').then((r) => process.exit(r.ok ? 0 : 1))"]

  bot:
    <<: *proofmark
    command: [serve, --config, /etc/proofmark/bot.json]
    env_file: ./private/bot.env
    # Enough for bubblewrap to make its namespaces as an ordinary user. No capability is added.
    security_opt:
      - no-new-privileges:true
      - seccomp=./sandbox/seccomp.json
      - apparmor=proofmark-bot
      # The kernel mounts a new /proc only where no part of the old one is covered.
      - systempaths=unconfined
    tmpfs: ["/tmp:exec,size=16g"]
    mem_limit: ${BOT_MEMORY:-32g}
    pids_limit: 4096
    volumes:
      - bot:/data
      - ./private/config.json:/data/config.json:ro
      - ./private/bot.json:/etc/proofmark/bot.json:ro
    networks: [state, services, outside]
    healthcheck:
      test: [CMD, node, -e, "fetch('http://127.0.0.1:8377/healthz').then((r) => process.exit(r.ok ? 0 : 1))"]

  redis:
    <<: *confined
    image: redis:7.2
    # Nothing in it needs to outlive a restart: jobs are recorded in PostgreSQL, and hot responses expire.
    command: [redis-server, --save, "", --appendonly, "no"]
    user: redis
    networks: [state]
    healthcheck: { test: [CMD, redis-cli, ping], interval: 5s }

  postgres:
    <<: *confined
    image: postgres:17
    user: postgres
    environment:
      POSTGRES_USER: proofmark
      POSTGRES_PASSWORD_FILE: /run/secrets/postgres-password
    secrets: [postgres-password]
    tmpfs: [/tmp, "/var/run/postgresql:mode=1777"]
    volumes: ["postgres:/var/lib/postgresql/data"]
    networks: [state]
    healthcheck: { test: [CMD, pg_isready, -h, 127.0.0.1, -U, proofmark], interval: 5s, start_period: 60s }

  nginx:
    <<: *confined
    image: nginx:stable
    user: nginx
    ports: ["${HTTPS_PORT:-443}:8443"]
    volumes: ["./nginx.conf:/etc/nginx/nginx.conf:ro"]
    secrets: [tls.crt, tls.key]
    networks: [services, outside]

# Only the bot and nginx have a way out, and only the gateway reaches the model.
networks:
  model: { internal: true }
  state: { internal: true }
  services: { internal: true }
  outside: {}

secrets:
  postgres-password: { file: ./private/postgres-password }
  tls.crt: { file: ./private/tls.crt }
  tls.key: { file: ./private/tls.key }

volumes:
  bot: {}
  gateway: {}
  postgres: {}
