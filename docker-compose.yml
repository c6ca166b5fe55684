# Kafka, the six services, Prometheus and Grafana on one machine. See docs/kafka.md.
#
#   docker compose up --build --scale traverser=4
#   docker compose exec publisher cat /data/token    then open http://127.0.0.1:8080/?token=TOKEN
name: whisk

x-service: &service
  build: { context: ., dockerfile: deploy/Dockerfile }
  environment: &environment
    WHISK_KAFKA: kafka:19092
    WHISK_METRICS_HOST: 0.0.0.0
    WHISK_METRICS_PORT: "9460"
  depends_on:
    kafka: { condition: service_healthy }
  healthcheck:
    test: [CMD, python, -c, "import urllib.request as web; web.urlopen('http://127.0.0.1:9460/healthz', timeout=5)"]
    interval: 15s
    start_period: 60s
  init: true
  restart: unless-stopped
  stop_grace_period: 30s
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

services:
  kafka:
    image: apache/kafka:4.4.0
    ports: ["127.0.0.1:9092:9092"]
    environment:
      CLUSTER_ID: d2hpc2stY29tcG9zZS0wMQ
      KAFKA_NODE_ID: "1"
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_INTER_BROKER_LISTENER_NAME: INSIDE
      KAFKA_LISTENERS: HOST://:9092,INSIDE://:19092,CONTROLLER://localhost:9093
      KAFKA_ADVERTISED_LISTENERS: HOST://127.0.0.1:9092,INSIDE://kafka:19092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: HOST:PLAINTEXT,INSIDE:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: "0"
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: "1"
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: "1"
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: "1"
      KAFKA_SHARE_COORDINATOR_STATE_TOPIC_REPLICATION_FACTOR: "1"
      KAFKA_SHARE_COORDINATOR_STATE_TOPIC_MIN_ISR: "1"
    volumes: ["kafka:/var/lib/kafka/data"]
    healthcheck:
      test: [CMD, /opt/kafka/bin/kafka-broker-api-versions.sh, --bootstrap-server, "localhost:19092"]
      interval: 30s
      timeout: 20s
      start_period: 60s
      start_interval: 3s
    restart: unless-stopped

  # Sends the invented example and ends. For your own file: docker compose run --rm -T ingest ingest - < FILE
  ingest:
    <<: *service
    command: [ingest, /examples/town-plan.csv, --stream, town-plan]
    restart: "no"

  preprocessor:
    <<: *service
    command: [run, preprocessor]

  clusterer:
    <<: *service
    command: [run, clusterer]

  traverser:
    <<: *service
    command: [run, traverser]

  extractor:
    <<: *service
    command: [run, extractor]

  publisher:
    <<: *service
    # Other containers can reach the API, so it needs a token: yours, or a random one kept in the volume.
    entrypoint:
      - sh
      - -ec
      - |
        umask 077
        [ -s "$$WHISK_DATA/token" ] || python -c "import secrets; print(secrets.token_hex(16))" > "$$WHISK_DATA/token"
        export WHISK_TOKEN="$${WHISK_TOKEN:-$$(cat "$$WHISK_DATA/token")}"
        exec whisk "$$@"
      - whisk
    command: [run, publisher]
    environment:
      <<: *environment
      WHISK_HOST: 0.0.0.0
      WHISK_TOKEN: ${WHISK_TOKEN:-}
    ports: ["127.0.0.1:8080:8080"]
    volumes: ["publisher:/data"]

  prometheus:
    image: prom/prometheus:v3.5.0
    ports: ["127.0.0.1:9090:9090"]
    volumes: ["./deploy/prometheus:/etc/prometheus:ro", "prometheus:/prometheus"]
    restart: unless-stopped

  grafana:
    image: grafana/grafana:12.1.0
    ports: ["127.0.0.1:3000:3000"]
    environment:
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_AUTH_ANONYMOUS_ORG_ROLE: Viewer
      GF_AUTH_DISABLE_LOGIN_FORM: "true"
      GF_SECURITY_DISABLE_INITIAL_ADMIN_CREATION: "true"
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/whisk.json
    volumes:
      - ./deploy/grafana/provisioning:/etc/grafana/provisioning:ro
      - ./deploy/grafana/dashboards:/etc/grafana/dashboards:ro
    depends_on: [prometheus]
    restart: unless-stopped

volumes:
  kafka:
  publisher:
  prometheus:
