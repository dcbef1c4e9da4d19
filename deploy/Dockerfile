# The gateway and the bot. Build it from the repository's root: docker build -f deploy/Dockerfile .
FROM node:22-trixie-slim AS build
WORKDIR /opt/proofmark
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts
COPY . .
# The model runs in llama-server, so the embedded engine's binaries are left out.
RUN npm run build && npm prune --omit=dev --ignore-scripts && rm -rf node_modules/@node-llama-cpp

FROM node:22-trixie-slim
# What the sandbox may build and analyze with. Name your repositories' toolchains here.
ARG TOOLCHAINS="build-essential cmake cppcheck python3 shellcheck"
RUN apt-get update \
 && apt-get install -y --no-install-recommends bubblewrap ca-certificates git $TOOLCHAINS \
 && rm -rf /var/lib/apt/lists/* \
 && install -d -o node -g node -m 700 /data
COPY --from=build /opt/proofmark/package.json /opt/proofmark/
COPY --from=build /opt/proofmark/node_modules /opt/proofmark/node_modules
COPY --from=build /opt/proofmark/dist /opt/proofmark/dist
RUN ln -s /opt/proofmark/dist/cli/main.js /usr/local/bin/proofmark
ENV PROOFMARK_HOME=/data
USER node
WORKDIR /data
ENTRYPOINT ["proofmark"]
