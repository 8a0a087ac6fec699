# ticketsvc on PostgreSQL. docs/deployment.md shows the .env file that goes beside this one.
services:
  ticketsvc:
    build: { context: ., args: { PIPER_VOICES: "${TICKETSVC_PIPER_VOICES:-}" } }
    env_file: .env
    environment:
      TICKETSVC_DATABASE_URL: postgresql://ticketsvc:${POSTGRES_PASSWORD:?Set it in .env}@database/ticketsvc
    ports: ["127.0.0.1:8000:8000"]
    depends_on:
      database: { condition: service_healthy }
    healthcheck:
      test: [CMD, python, -c, "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8000/readyz')"]
    stop_grace_period: 35s
    restart: unless-stopped

  database:
    image: postgres:17
    environment:
      POSTGRES_USER: ticketsvc
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set it in .env}
    volumes: ["database:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, ticketsvc]
      interval: 2s
      retries: 30
    restart: unless-stopped

volumes:
  database:
