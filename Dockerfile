FROM python:3.13-slim
WORKDIR /app
COPY . .
# To include Piper, name its voices: --build-arg PIPER_VOICES=en_US-ljspeech-medium
ARG PIPER_VOICES=""
ENV TICKETSVC_PIPER_VOICES=$PIPER_VOICES HF_HOME=/app/voices
RUN pip install --no-cache-dir ".[postgres,s3${PIPER_VOICES:+,neural}]"
RUN [ -z "$PIPER_VOICES" ] || python -m ticketsvc.piper "$PIPER_VOICES"
USER nobody
ENV PORT=8000
EXPOSE 8000
# With exec, SIGTERM reaches the service and it drains.
CMD ["sh", "-c", "exec ticketsvc serve --host 0.0.0.0 --port $PORT"]
