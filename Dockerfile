FROM python:3.11-slim AS build
RUN python -m venv /opt/overlap
WORKDIR /source
COPY requirements.txt .
RUN /opt/overlap/bin/pip install --no-cache-dir -r requirements.txt
COPY . .
RUN /opt/overlap/bin/pip install --no-cache-dir --no-deps .

FROM python:3.11-slim
RUN useradd --uid 1000 --create-home --home-dir /data overlap \
    && install -d -o overlap -m 700 /data/media
COPY --from=build /opt/overlap /opt/overlap
# The package is read-only to this user, so the compiled kernel is kept with the data.
ENV PATH=/opt/overlap/bin:$PATH \
    OVERLAP_HOME=/data \
    NUMBA_CACHE_DIR=/data/numba \
    PYTHONUNBUFFERED=1 \
    PORT=8000
USER overlap
WORKDIR /data
EXPOSE 8000
CMD ["overlap", "web"]
