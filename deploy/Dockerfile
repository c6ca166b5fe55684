# One image for every service. From the repository's root: docker build -f deploy/Dockerfile -t whisk .
FROM python:3.11-slim AS build
COPY . /source
RUN python -m venv /opt/whisk && /opt/whisk/bin/pip install --no-cache-dir --only-binary :all: \
    --constraint /source/deploy/constraints.txt "/source[kafka]"

FROM python:3.11-slim
RUN useradd --uid 10001 --user-group --create-home whisk && install -d -o whisk -g whisk /data
COPY --from=build /opt/whisk /opt/whisk
COPY examples /examples
ENV PATH=/opt/whisk/bin:$PATH NUMBA_CACHE_DIR=/home/whisk/numba WHISK_DATA=/data
USER 10001:10001
WORKDIR /home/whisk
# Compiles the hot loops now, so that a new worker starts at once.
RUN whisk summarize /examples/town-plan.csv > /dev/null
ENTRYPOINT ["whisk"]
CMD ["--help"]
