FROM docker.io/library/rust:1-bookworm AS build
RUN rustup target add wasm32-unknown-unknown
WORKDIR /source
COPY . .
RUN cargo build --locked --release --package kempelen

FROM docker.io/library/debian:bookworm-slim
RUN apt-get update && apt-get install --yes --no-install-recommends ca-certificates tzdata \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --system --user-group kempelen && install -d -o kempelen -g kempelen /data
COPY --from=build /source/target/release/kempelen /usr/bin/
USER kempelen
ENV KEMPELEN_DATA=/data KEMPELEN_LISTEN=0.0.0.0:8080
VOLUME /data
EXPOSE 80 443 8080 8080/udp
ENTRYPOINT ["kempelen"]
CMD ["serve"]
