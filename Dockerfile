# The relay. docs/relay.md says how to run it.
FROM python:3.12-slim AS build
COPY . /source
RUN python -m venv /opt/relay \
 && /opt/relay/bin/pip install --no-cache-dir --constraint /source/requirements.lock "/source[relay]"

FROM python:3.12-slim
# A Hugging Face Space runs its container as user 1000.
RUN useradd --create-home --uid 1000 relay && install --directory --owner relay /data
COPY --from=build /opt/relay /opt/relay
ENV PATH=/opt/relay/bin:$PATH CONTEXTECHO_RELAY_STATE_DIR=/data/store HF_HUB_DISABLE_TELEMETRY=1
USER relay
VOLUME /data
EXPOSE 7860
HEALTHCHECK CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:7860/health', timeout=5)"]
ENTRYPOINT ["contextecho-relay"]
CMD ["serve", "--host", "0.0.0.0", "--port", "7860"]
