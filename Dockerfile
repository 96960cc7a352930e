FROM debian:12-slim AS build
WORKDIR /source
COPY scripts/install-packages.sh scripts/packages.txt scripts/
RUN scripts/install-packages.sh build image
COPY . .
RUN make all && scripts/image-tree.sh build/rebalancer /image

FROM scratch
COPY --from=build /image/ /
USER 1000:1000
EXPOSE 10258
ENTRYPOINT ["/bin/rebalancer"]
