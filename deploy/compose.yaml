# Aval on PostgreSQL. From the repository's root:
#   POSTGRES_PASSWORD=… CATALOGUE=/path/to/its/folder docker compose -f deploy/compose.yaml up --build
# Add the variables that your catalogue names under aval's environment.
name: aval

services:
  aval:
    build: ..
    restart: unless-stopped
    read_only: true
    cap_drop: [ALL]
    stop_grace_period: 150s # dispatched calls finish; a backend's timeout is at most two minutes
    depends_on:
      postgres: {condition: service_healthy}
    environment:
      AVAL_DATABASE: postgres://aval@postgres/aval?sslmode=disable
      AVAL_PUBLIC_URL: ${AVAL_PUBLIC_URL:-http://127.0.0.1:8080}
      PGPASSWORD: ${POSTGRES_PASSWORD:?choose a password for PostgreSQL}
    ports: ["127.0.0.1:8080:8080"]
    volumes:
      - ${CATALOGUE:?name the folder of your aval.yaml}:/config:ro
      - keys:/data

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: aval
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=aval]
      interval: 2s
      retries: 30
    volumes: ["database:/var/lib/postgresql/data"]

volumes:
  keys: # without the keyring in it, the database cannot be read: back up both
  database:
