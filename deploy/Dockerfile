# From the top of the checkout:
#   ./dev package && docker build --file deploy/Dockerfile --tag lazaret dist
FROM debian:12-slim AS unpacked
ADD lazaret-*.tar.gz /unpacked/
RUN mv /unpacked/lazaret-* /opt/lazaret

FROM debian:12-slim
# tini reaps what a killed --exec handler leaves behind, and passes SIGTERM on.
RUN apt-get update \
 && apt-get install --yes --no-install-recommends ca-certificates tini \
 && rm -rf /var/lib/apt/lists/* \
 && useradd --uid 10001 --user-group --create-home --home-dir /var/lib/lazaret lazaret \
 && ln -s /opt/lazaret/bin/lazaret /usr/local/bin/lazaret
COPY --from=unpacked /opt/lazaret /opt/lazaret
USER 10001:10001
WORKDIR /var/lib/lazaret
ENTRYPOINT ["tini", "--", "lazaret"]
CMD ["--help"]
