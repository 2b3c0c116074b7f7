# A farm on one host: `docker compose up --build --wait`. See docs/deployment.md.

x-service: &service
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  logging:
    driver: local # rotates

x-curvebench: &curvebench
  <<: *service
  init: true
  read_only: true
  tmpfs: [/tmp]

x-build: &build
  context: .
  dockerfile: deploy/Dockerfile
  target: server
  args: [DEBIAN_IMAGE, NODE_IMAGE]

x-worker: &worker
  <<: *curvebench
  stop_grace_period: 30s
  depends_on:
    api: { condition: service_healthy } # so workers stop first, and can hand back their jobs
  healthcheck:
    test: [CMD, check-health, worker]
    interval: 15s
    timeout: 10s
    start_period: 30s

x-worker-environment: &worker-environment
  CURVEBENCH_URL: http://api:8000
  CURVEBENCH_TOKEN_FILE: /secrets/worker/token
  BROKER_URL_FILE: /secrets/broker/url
  CURVEBENCH_CACHE_MB: ${CURVEBENCH_CACHE_MB:-}
  CURVEBENCH_LOG_FORMAT: ${CURVEBENCH_LOG_FORMAT:-json}

services:
  secrets:
    <<: *curvebench
    build: *build
    restart: "no"
    entrypoint: [make-secrets]
    network_mode: none
    volumes:
      - database-secret:/secrets/database
      - broker-secret:/secrets/broker
      - credentials-secret:/secrets/credentials

  postgres:
    <<: *service
    image: ${POSTGRES_IMAGE:-postgres:15-bookworm}
    user: postgres
    shm_size: 256m
    environment:
      POSTGRES_USER: curvebench
      POSTGRES_PASSWORD_FILE: /secrets/database/password
    networks: [database]
    volumes:
      - database:/var/lib/postgresql/data
      - database-secret:/secrets/database:ro
    depends_on:
      secrets: { condition: service_completed_successfully }
    healthcheck:
      # Over TCP, on which the server that sets up a new database doesn't listen.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=curvebench]
      interval: 5s
      start_period: 60s

  redis:
    <<: *service
    image: ${REDIS_IMAGE:-redis:7-bookworm}
    user: redis
    read_only: true
    tmpfs: [/data]
    command: [redis-server, /secrets/broker/redis.conf, --save, ""] # it holds only wake-ups
    networks: [farm]
    volumes:
      - broker-secret:/secrets/broker:ro
    depends_on:
      secrets: { condition: service_completed_successfully }
    healthcheck:
      test: [CMD-SHELL, "REDISCLI_AUTH=$$(cat /secrets/broker/password) redis-cli ping | grep PONG"]
      interval: 5s

  migrate:
    <<: *curvebench
    build: *build
    restart: "no"
    command: [migrate]
    environment:
      DATABASE_URL_FILE: /secrets/database/url
    networks: [database]
    volumes:
      - database-secret:/secrets/database:ro
    depends_on:
      postgres: { condition: service_healthy }

  api:
    <<: *curvebench
    build: *build
    image: curvebench-server
    command: [serve, --host, 0.0.0.0, --worker-token, /secrets/worker/token]
    stop_grace_period: 15s
    environment:
      DATABASE_URL_FILE: /secrets/database/url
      BROKER_URL_FILE: /secrets/broker/url
      CURVEBENCH_KEY_FILE: /secrets/credentials/key
      # For the commands and the health check that run in this container.
      CURVEBENCH_URL: http://127.0.0.1:8000
      CURVEBENCH_TOKEN_FILE: /data/admin-token
      # The proxy arrives from Docker's gateway. Its word only marks the session's cookie Secure.
      FORWARDED_ALLOW_IPS: "*"
      CURVEBENCH_LOG_FORMAT: ${CURVEBENCH_LOG_FORMAT:-json}
      CURVEBENCH_ALLOWED_HOSTS: api,127.0.0.1,localhost,${CURVEBENCH_HOST:-localhost}
      # These come from the shell or from .env, if they are set there.
      CURVEBENCH_BOARD_WAIT_SECONDS:
      CURVEBENCH_GITHUB_API_URL:
      CURVEBENCH_KEEP_DAYS:
      CURVEBENCH_LEASE_SECONDS:
      CURVEBENCH_MAX_ATTEMPTS:
      CURVEBENCH_PRIVATE:
      CURVEBENCH_PUBLIC_URL:
      CURVEBENCH_SELF_TEST_SECONDS:
    ports:
      - 127.0.0.1:${CURVEBENCH_PORT:-8000}:8000
    networks: [database, farm, outside]
    volumes:
      - data:/data
      - database-secret:/secrets/database:ro
      - broker-secret:/secrets/broker:ro
      - credentials-secret:/secrets/credentials:ro
      - worker-secret:/secrets/worker
    depends_on:
      migrate: { condition: service_completed_successfully }
      redis: { condition: service_healthy }
    healthcheck:
      test: [CMD, check-health, server]
      interval: 10s
      timeout: 10s
      start_period: 60s

  worker:
    <<: *worker
    build: { <<: *build, target: worker }
    image: curvebench-worker
    # What bubblewrap needs to make its sandbox. It needs no capability.
    security_opt:
      - no-new-privileges:true
      - seccomp=deploy/seccomp.json # Docker's own filter forbids new namespaces and mounts
      - apparmor=unconfined # Docker's own profile forbids mounts
      - systempaths=unconfined # --disable-userns writes to /proc/sys/user
    environment: *worker-environment
    networks: [farm]
    volumes:
      - cache:/cache
      - broker-secret:/secrets/broker:ro
      - worker-secret:/secrets/worker:ro

  boards:
    <<: *worker
    profiles: [boards]
    build: { <<: *build, target: boards }
    image: curvebench-boards
    hostname: ${CURVEBENCH_BOARD_HOST:-compose-boards}
    environment:
      <<: *worker-environment
      HOME: /tmp
      CURVEBENCH_CACHE: /tmp/cache # for the boards' locks
    # A board comes back from a power cycle as a new device, which `devices:` would not follow.
    # So it sees all of /dev, and these rules say what it may open.
    device_cgroup_rules:
      - c 189:* rw # USB
      - c 166:* rw # ttyACM
      - c 188:* rw # ttyUSB
    group_add: [dialout, plugdev]
    networks: [farm, outside] # a power switch may be on the network
    volumes:
      - /dev:/dev
      - type: bind
        source: ${CURVEBENCH_BOARDS:-./boards.toml}
        target: /etc/curvebench/boards.toml
        read_only: true
      - broker-secret:/secrets/broker:ro
      - worker-secret:/secrets/worker:ro

networks:
  database: { internal: true }
  farm: { internal: true }
  outside:

volumes:
  data:
  database:
  cache:
  database-secret:
  broker-secret:
  credentials-secret:
  worker-secret:
