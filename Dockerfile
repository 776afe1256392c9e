# Debian, because the lock on the data directory is a native module with no build for musl.
ARG BASE=node:24-trixie-slim

FROM ${BASE} AS build
WORKDIR /src
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts
COPY . .
RUN npm run build
RUN npm prune --omit=dev --ignore-scripts

FROM ${BASE} AS runtime
WORKDIR /app
COPY --from=build /src/node_modules node_modules
COPY --from=build /src/package.json /src/LICENSE ./
COPY --from=build /src/dist dist
RUN ln -s /app/dist/chorus.js /usr/local/bin/chorus
RUN mkdir -m 700 data && chown node data
ENV NODE_ENV=production PORT=8637 CHORUS_HOSTNAME=0.0.0.0 CHORUS_DATA_DIR=/app/data CHORUS_GENERATE_PASSWORD=true
USER node
VOLUME /app/data
EXPOSE 8637
HEALTHCHECK --start-period=90s CMD ["node", "-e", "fetch(`http://127.0.0.1:${process.env.PORT}/api/health`).then(({ ok }) => process.exit(ok ? 0 : 1))"]
CMD ["chorus"]

# For deploy/cdk. Aurora's certificates come from Amazon's own authorities, which Node does not know.
FROM runtime AS aws
ADD --chown=node https://truststore.pki.rds.amazonaws.com/global/global-bundle.pem /etc/ssl/rds.pem
ENV NODE_EXTRA_CA_CERTS=/etc/ssl/rds.pem

# The last stage is what a plain `docker build` makes.
FROM runtime
