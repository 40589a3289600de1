# Serves MCP over HTTP, as a user who is not root. docs/serving.md has the commands.
FROM rust:1-bookworm AS build
WORKDIR /source
COPY . .
RUN cargo build --release --locked

FROM node:22-bookworm-slim
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates chromium fonts-liberation tini \
    && rm -rf /var/lib/apt/lists/*
COPY --from=build /source/target/release/porthole /usr/local/bin/
USER node
WORKDIR /home/node
ENV PORTHOLE_CHROMIUM_PATH=/usr/bin/chromium PORTHOLE_AUTO_INSTALL=off
RUN porthole install --driver-only --packs accessibility
EXPOSE 8931
# tini collects the browser's orphans.
ENTRYPOINT ["tini", "--", "porthole", "serve", "--http", "--host", "0.0.0.0"]
