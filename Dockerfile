FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -ldflags "-s -w" -o /aval ./cmd/aval && mkdir -m 700 /data

FROM scratch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /aval /aval
COPY --from=build --chown=65532:65532 /data /data
COPY --from=build --chmod=1777 /data /tmp
USER 65532:65532
# Within its own network, a container must listen on every address. Publish the port on loopback only.
ENV AVAL_CONFIG=/config AVAL_DATA=/data AVAL_LISTEN=0.0.0.0:8080
VOLUME /data
EXPOSE 8080
ENTRYPOINT ["/aval"]
CMD ["serve"]
