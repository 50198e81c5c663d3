FROM node:24-slim AS build
WORKDIR /srv/stepsync
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts
COPY . .
RUN npm run build && npm prune --omit=dev --ignore-scripts

FROM node:24-slim
ENV NODE_ENV=production HOST=0.0.0.0 PORT=3000
WORKDIR /srv/stepsync
COPY --from=build /srv/stepsync/package.json ./
COPY --from=build /srv/stepsync/node_modules node_modules
COPY --from=build /srv/stepsync/dist dist
USER node
EXPOSE 3000
HEALTHCHECK CMD ["node", "-e", "fetch(`http://127.0.0.1:${process.env.PORT}/healthz`).then(({ ok }) => process.exit(ok ? 0 : 1))"]
# Not through npm, so that the App itself gets the signal to stop.
CMD ["node", "dist/stepsync.cjs", "serve"]
