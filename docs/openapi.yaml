openapi: 3.1.0
info:
  title: ticketsvc
  version: 0.3.0
  description: >-
    Tickets, speech, voices and readings over HTTP. Any JSON request body may be sent as application/msgpack instead, and
    a null field counts as absent. The WebSocket at /v1/tts/live is described in relay.md.
servers:
  - url: http://127.0.0.1:8000
security:
  - appKey: []

paths:
  /v1/tickets:
    post:
      operationId: createTicket
      summary: Issue a ticket for one session or one synthesis
      requestBody:
        content:
          application/json:
            schema: { $ref: "#/components/schemas/TicketRequest" }
            example: { subject: user-42, max_chars: 2000 }
      responses:
        "201":
          description: The ticket
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Ticket" }
        default: { $ref: "#/components/responses/Error" }

  /v1/tickets/{id}:
    delete:
      operationId: revokeTicket
      summary: Refuse a ticket and end its session
      parameters:
        - name: id
          in: path
          required: true
          schema: { type: string, pattern: "^[0-9a-f]{32}$" }
          example: 6f1c0de2a97b4e05b3d8c41a7e92f560
      responses:
        "204": { description: Revoked }
        default: { $ref: "#/components/responses/Error" }

  /v1/revocations:
    post:
      operationId: revokeSubject
      summary: Revoke every ticket and reading of a subject so far
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [subject]
              properties:
                subject: { $ref: "#/components/schemas/Subject" }
            example: { subject: user-42 }
      responses:
        "204": { description: Revoked }
        default: { $ref: "#/components/responses/Error" }

  /v1/usage:
    get:
      operationId: getUsage
      summary: What the app, or one of its subjects, has spent
      parameters:
        - { name: subject, in: query, schema: { type: string } }
        - { name: from, in: query, description: The first UTC day, schema: { type: string, format: date } }
        - { name: to, in: query, description: The last, schema: { type: string, format: date } }
      responses:
        "200":
          description: In all, and by UTC day
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Usage" }
        default: { $ref: "#/components/responses/Error" }

  /v1/subjects/{id}:
    delete:
      operationId: eraseSubject
      summary: End a subject's tickets and readings, and erase its audio and its id
      parameters:
        - { name: id, in: path, required: true, schema: { type: string }, example: user-43 }
      responses:
        "204": { description: Erased }
        default: { $ref: "#/components/responses/Error" }

  /v1/allowance:
    get:
      operationId: getAllowance
      summary: What is left of the caller's tightest daily or monthly budget. Doesn't spend a ticket
      security: [{ ticket: [] }, { appKey: [] }]
      responses:
        "200":
          description: All null if no budget applies
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Allowance" }
        default: { $ref: "#/components/responses/Error" }

  /v1/pronunciations:
    get:
      operationId: getPronunciations
      summary: The app's pronunciations
      responses:
        "200":
          description: The list
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Pronunciations" }
        default: { $ref: "#/components/responses/Error" }
    put:
      operationId: replacePronunciations
      summary: Replace the app's pronunciations
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/Pronunciations" }
            example: { entries: [{ text: Xiaomi, say: shau mee, language: en }] }
      responses:
        "200":
          description: The list, as it is stored
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Pronunciations" }
        default: { $ref: "#/components/responses/Error" }

  /v1/tts:
    post:
      operationId: speak
      summary: Speech, in fish.audio's request shape
      security: [{ ticket: [] }, { appKey: [] }]
      parameters:
        - { name: model, in: header, description: An engine label, schema: { type: string }, example: s2.1-pro }
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/SpeechRequest" }
            example: { text: Hello., reference_id: 00a1b221-6137-4b73-ad62-b0cbce134167 }
      responses:
        "200": { $ref: "#/components/responses/Audio" }
        default: { $ref: "#/components/responses/Error" }

  /v1/audio/speech:
    post:
      operationId: speakOpenAi
      summary: Speech, in OpenAI's request shape
      security: [{ ticket: [] }, { appKey: [] }]
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/OpenAiSpeechRequest" }
            example: { model: tts-1, input: Hello., voice: alloy }
      responses:
        "200": { $ref: "#/components/responses/Audio" }
        default: { $ref: "#/components/responses/OpenAiError" }

  /v1/audio/voices:
    get:
      operationId: listVoiceNames
      summary: The aliases and voices that the caller may use, for a menu. Doesn't spend a ticket
      security: [{ ticket: [] }, { appKey: [] }]
      parameters:
        - { name: page, in: query, description: Of 1000 voices, schema: { type: integer, minimum: 1, default: 1 } }
      responses:
        "200":
          description: The aliases, and then the voices
          content:
            application/json:
              schema:
                type: object
                properties:
                  voices:
                    type: array
                    items: { type: object, properties: { id: { type: string }, name: { type: string } } }
        default: { $ref: "#/components/responses/OpenAiError" }

  /v1/models:
    get:
      operationId: listModels
      summary: The values for model, in OpenAI's shape. Doesn't spend a ticket
      security: [{ ticket: [] }, { appKey: [] }]
      responses:
        "200":
          description: OpenAI's speech models, and the provider's engines
          content:
            application/json:
              schema:
                type: object
                properties:
                  object: { type: string, const: list }
                  data:
                    type: array
                    items:
                      type: object
                      properties:
                        id: { type: string }
                        object: { type: string, const: model }
                        created: { type: integer }
                        owned_by: { type: string }
        default: { $ref: "#/components/responses/OpenAiError" }

  /api/open/v1/voices:
    get:
      operationId: listVoices
      summary: The voices that the caller may use. Doesn't spend a ticket
      security: [{ ticket: [] }, { appKey: [] }]
      parameters:
        - { name: page, in: query, schema: { type: integer, minimum: 1, default: 1 } }
        - { name: pageSize, in: query, description: Capped at 1000, schema: { type: integer, minimum: 1, default: 100 } }
        - { name: includePersonal, in: query, description: For app keys, schema: { type: boolean, default: false } }
      responses:
        "200":
          description: One page
          content:
            application/json:
              schema: { $ref: "#/components/schemas/VoicePage" }
        default: { $ref: "#/components/responses/Error" }

  /v1/readings:
    get:
      operationId: listReadings
      summary: The app's readings, a page at a time
      parameters:
        - { name: sort, in: query, schema: { type: string, enum: [newest, plays, paid], default: newest } }
        - { name: limit, in: query, schema: { type: integer, minimum: 1, maximum: 200, default: 50 } }
        - { name: search, in: query, description: "An id, a name or part of a title", schema: { type: string } }
      responses:
        "200":
          description: One page
          content:
            application/json:
              schema: { $ref: "#/components/schemas/ReadingPage" }
        default: { $ref: "#/components/responses/Error" }
    post:
      operationId: createReading
      summary: Store a text, and give a link by which it is heard
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/ReadingRequest" }
            example: { voice: 00a1b221-6137-4b73-ad62-b0cbce134167, text: One is here. Two is there., subject: user-42 }
      responses:
        "201":
          description: The reading. The same closed reading always has the same id
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Reading" }
        default: { $ref: "#/components/responses/Error" }

  /v1/readings/{id}/text:
    post:
      operationId: addToReading
      summary: Add text to an open reading
      parameters:
        - { name: id, in: path, required: true, schema: { $ref: "#/components/schemas/ReadingId" } }
      requestBody:
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                text: { type: string }
                offset: { type: integer, description: The code points sent before. It makes a repeat harmless }
                done: { type: boolean, default: false }
            example: { text: " That is all.", done: true }
      responses:
        "204": { description: Added }
        default: { $ref: "#/components/responses/Error" }

  /v1/readings/{id}:
    get:
      operationId: getReading
      summary: A reading's state and figures
      parameters:
        - { name: id, in: path, required: true, schema: { $ref: "#/components/schemas/ReadingId" } }
      responses:
        "200":
          description: The reading
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Reading" }
        default: { $ref: "#/components/responses/Error" }
    delete:
      operationId: deleteReading
      summary: End a reading's links and listeners, and delete its text and the audio that no other reading uses
      parameters:
        - { name: id, in: path, required: true, schema: { $ref: "#/components/schemas/ReadingId" } }
      responses:
        "204": { description: "Deleted, or there was none" }
        default: { $ref: "#/components/responses/Error" }

  /v1/listen/{link}:
    get:
      operationId: listSentences
      summary: A reading's sentences. This is its url
      security: []
      parameters:
        - { name: link, in: path, required: true, schema: { type: string } }
        - { name: from, in: query, description: The first sentence, schema: { type: integer, minimum: 0, default: 0 } }
        - { name: words, in: query, description: Adds word timings, schema: { type: string } }
        - { name: version, in: query, description: "The listing's. A 409 if the text has been replaced", schema: { type: string } }
        - { name: wait, in: query, description: Wait up to 20 s for that sentence, schema: { type: string } }
      responses:
        "200":
          description: The sentences so far
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Listing" }
        default: { $ref: "#/components/responses/Error" }

  /v1/listen/{link}/audio.mp3:
    get:
      operationId: hearReading
      summary: A reading's audio. This is its audio_url
      security: []
      parameters:
        - { name: link, in: path, required: true, schema: { type: string } }
        - { name: from, in: query, description: "The first sentence, counted from 0. With from or to there is no ID3 tag", schema: { type: integer, minimum: 0, default: 0 } }
        - { name: to, in: query, description: The sentence to stop before, schema: { type: integer }, example: 1 }
        - { name: rate, in: query, description: The speed of playback, schema: { type: number, minimum: 0.25, maximum: 4 } }
        - { name: buffered, in: query, description: Seconds until it is needed, schema: { type: number, minimum: 0 } }
        - { name: version, in: query, description: "The listing's. A 409 if the text has been replaced", schema: { type: string } }
        - { name: download, in: query, description: "Speak it all, on spare lanes", schema: { type: string } }
      responses:
        "200":
          description: A file if it is all stored. Otherwise a stream, which a failure cuts
          content:
            audio/mpeg: {}
        "206":
          description: The Range of a file
          content:
            audio/mpeg: {}
        "302": { description: "A GET of a named reading with no version is sent to the same URL with one. HEAD is answered directly" }
        "304": { description: The file has that ETag }
        "412": { description: The file no longer has the ETag of If-Match }
        default: { $ref: "#/components/responses/Error" }

  /v1/listen/{link}/sentences/{number}:
    post:
      operationId: speakSentence
      summary: Have a sentence spoken, unless it is stored
      security: []
      parameters:
        - { name: link, in: path, required: true, schema: { type: string } }
        - { name: number, in: path, required: true, schema: { type: integer, minimum: 0 }, example: 0 }
        - { name: words, in: query, description: Adds word timings, schema: { type: string } }
        - { name: version, in: query, description: "The listing's. A 409 if the text has been replaced", schema: { type: string } }
        - { name: buffered, in: query, description: Seconds until it is needed, schema: { type: number, minimum: 0 } }
      responses:
        "200":
          description: It is stored
          content:
            application/json:
              schema:
                type: object
                required: [seconds]
                properties:
                  seconds: { type: number }
                  words: { $ref: "#/components/schemas/Words" }
        default: { $ref: "#/components/responses/Error" }

  /v1/listen/{link}/reports:
    post:
      operationId: reportListening
      summary: Count a play or a finish
      security: []
      parameters:
        - { name: link, in: path, required: true, schema: { type: string } }
      requestBody:
        required: true
        content:
          application/json:
            schema: { type: object, properties: { event: { type: string, enum: [play, finish] } } }
            example: { event: play }
      responses:
        "204": { description: Counted }
        default: { $ref: "#/components/responses/Error" }

  /healthz:
    get:
      operationId: health
      summary: Whether the process runs
      security: []
      responses:
        "200": { $ref: "#/components/responses/Status" }

  /readyz:
    get:
      operationId: readiness
      summary: Whether it can take sessions
      security: []
      responses:
        "200": { $ref: "#/components/responses/Status" }
        default: { $ref: "#/components/responses/Error" }

  /metrics:
    get:
      operationId: metrics
      summary: Prometheus metrics. 404 while TICKETSVC_METRICS_TOKEN is unset
      security: [{ metricsToken: [] }]
      responses:
        "200":
          description: The text exposition format
          content:
            text/plain:
              schema: { type: string }
        default: { $ref: "#/components/responses/Error" }

components:
  securitySchemes:
    appKey: { type: http, scheme: bearer, description: From `ticketsvc keys create`. Starts with tsk_ }
    ticket: { type: http, scheme: bearer, description: From POST /v1/tickets }
    metricsToken: { type: http, scheme: bearer, description: The value of TICKETSVC_METRICS_TOKEN }

  responses:
    Audio:
      description: Streamed audio. A failure after the first byte drops the connection
      headers:
        X-OpenAPI-Credits-Used:
          description: The provider's units for this request, if they are known before its audio
          schema: { type: integer }
        X-OpenAPI-Quota-Remaining:
          description: Characters left in the caller's tightest budget, if it has one
          schema: { type: integer }
        X-OpenAPI-Ignored-Parameters:
          description: instructions, if there were any
          schema: { type: string }
        X-Request-Id:
          description: The request's id in the log
          schema: { type: string }
      content:
        audio/mpeg: {}
        audio/ogg: {}
        audio/aac: {}
        audio/flac: {}
        audio/wav: {}
        audio/pcm: {}
        text/event-stream: {}
    OpenAiError:
      description: As Error, and again in the object that OpenAI's clients read
      content:
        application/json:
          schema:
            type: object
            allOf: [{ $ref: "#/components/schemas/SpentBudget" }]
            properties:
              code: { type: string }
              message: { type: string }
              requestId: { type: string }
              error:
                type: object
                properties: { code: { type: string }, type: { type: string }, message: { type: string } }
    Status:
      description: All is well
      content:
        application/json:
          schema:
            type: object
            properties:
              status: { type: string }
    Error:
      description: A refusal or a failure
      headers:
        Retry-After:
          description: Seconds. Only on an error that is safe to retry
          schema: { type: integer }
        X-Should-Retry:
          description: On an error of a speech route that may have been billed, or that spent its ticket
          schema: { type: string, const: "false" }
      content:
        application/json:
          schema: { $ref: "#/components/schemas/Error" }

  schemas:
    Subject: { type: [string, integer], minLength: 1, maxLength: 256, description: The app's own id for a user }

    TicketRequest:
      type: object
      additionalProperties: false
      properties:
        subject: { $ref: "#/components/schemas/Subject" }
        ttl: { type: integer, minimum: 1, maximum: 600, default: 60 }
        max_seconds: { type: integer, minimum: 1, maximum: 86400, default: 1800 }
        max_chars: { type: integer, minimum: 1, maximum: 50000, description: "By default 10000, or the length of text" }
        daily_chars: { type: integer, minimum: 0, maximum: 1000000000000, description: Needs a subject }
        monthly_chars: { type: integer, minimum: 0, description: The subject's budget for a month }
        renews_on: { type: integer, default: 1, description: "The day on which that month begins, from 1 to 31" }
        voices: { type: array, minItems: 1, maxItems: 100, items: { type: string } }
        formats: { type: array, minItems: 1, maxItems: 100, items: { type: string, enum: [mp3, opus, aac, flac, wav, pcm] } }
        speed: { type: number, minimum: 0.5, maximum: 2, description: The only speed that it may use }
        origin: { type: string, description: The only page origin that may use it }
        text: { type: string, maxLength: 5000, description: The only text that it may speak }
        cache: { type: boolean, default: true }

    Ticket:
      type: object
      properties:
        ticket: { type: string }
        id: { type: string }
        url: { type: string, description: The relay's WebSocket URL }
        expires_in: { type: integer }
        expires_at: { type: integer, description: Unix time }
        limits:
          type: object
          properties:
            max_chars: { type: integer }
            max_seconds: { type: integer }
            daily_chars: { type: [integer, "null"] }
            monthly_chars: { type: [integer, "null"] }
            renews_on: { type: [integer, "null"] }
            voices: { type: [array, "null"], items: { type: string } }
            formats: { type: [array, "null"], items: { type: string } }
            speed: { type: [number, "null"] }
            origin: { type: [string, "null"] }
            text_bound: { type: boolean }
            text_event_chars: { type: integer }
            segment_chars: { type: integer }
            session_chars: { type: integer }

    ReadingId: { type: string, pattern: "^[0-9a-f]{32}$" }

    ReadingRequest:
      type: object
      additionalProperties: false
      required: [voice]
      properties:
        voice: { type: string, description: A voice }
        text: { type: string, maxLength: 5000000, description: Required unless open. Up to 200000 characters may be spoken }
        markup: { type: string, enum: [plain, markdown, html], default: plain }
        select: { type: string, maxLength: 1000, description: A CSS selector for what alone is read }
        skip: { type: string, maxLength: 1000, description: A CSS selector for what else is left out }
        name: { type: [string, integer], maxLength: 500, description: "Your own id. It keeps its link, and new text replaces the old" }
        keep: { type: boolean, default: false, description: Its audio is never evicted }
        title: { type: string, maxLength: 500, description: Not spoken }
        speed: { type: number, minimum: 0.5, maximum: 2, default: 1 }
        language: { type: string }
        open: { type: boolean, default: false, description: More text will come }
        subject: { $ref: "#/components/schemas/Subject" }
        daily_chars: { type: integer, minimum: 0, description: The subject's daily budget }
        monthly_chars: { type: integer, minimum: 0, description: The subject's budget for a month }
        renews_on: { type: integer, default: 1, description: "The day on which that month begins, from 1 to 31" }
        ttl: { type: integer, minimum: 1, maximum: 315619200, description: "Seconds. None with name; else 30 days, or 1 hour with open or subject" }
        prepare: { type: string, enum: [none, start, all], default: none }

    Reading:
      type: object
      properties:
        id: { $ref: "#/components/schemas/ReadingId" }
        name: { type: [string, "null"] }
        title: { type: [string, "null"] }
        subject: { type: [string, "null"] }
        keep: { type: boolean }
        url: { type: string }
        audio_url: { type: string }
        status: { type: string, enum: [unspoken, partial, preparing, ready, failed] }
        error: { type: [string, "null"], description: The cause of a wait or a failure }
        characters: { type: integer, description: Of the text as given }
        spoken_characters: { type: integer }
        paid: { type: integer, description: Spoken characters that were billed }
        plays: { type: integer }
        finishes: { type: integer }
        seconds: { type: [number, "null"], description: Once it is ready }
        bytes: { type: [integer, "null"], description: Once it is ready }
        created_at: { type: integer }
        expires_at: { type: [integer, "null"], description: "The link's, in Unix time" }

    ReadingPage:
      type: object
      properties:
        readings: { type: array, items: { $ref: "#/components/schemas/Reading" } }
        next: { type: [string, "null"], description: The next page's URL }

    Words:
      type: array
      description: Only with ?words, where the provider timed them
      items:
        type: object
        properties:
          start: { type: integer, description: "With end, code points in the sentence's text" }
          end: { type: integer }
          written: { type: array, items: { type: integer }, description: The same span in its written }
          at: { type: number, description: Seconds into its audio }
          seconds: { type: number }

    Pronunciations:
      type: object
      properties:
        entries:
          type: array
          maxItems: 10000
          items:
            type: object
            required: [text, say]
            properties:
              text: { type: string, maxLength: 64 }
              say: { type: string, maxLength: 200 }
              language: { type: string }

    Allowance:
      type: object
      properties:
        remaining: { type: [integer, "null"] }
        characters: { type: [integer, "null"], description: The whole budget }
        budget: { type: [string, "null"], description: "Whose it is: subject, app or service" }
        period: { type: [string, "null"], description: day or month }
        renews_at: { type: [integer, "null"], description: Unix time }

    Listing:
      type: object
      properties:
        id: { $ref: "#/components/schemas/ReadingId" }
        title: { type: [string, "null"] }
        language: { type: [string, "null"] }
        done: { type: boolean }
        count: { type: integer, description: Of all its sentences so far }
        from: { type: integer }
        sentences:
          type: array
          items:
            type: object
            required: [text, seconds]
            properties:
              text: { type: string }
              written: { type: string, description: "What a reader sees, if that is not the text" }
              words: { $ref: "#/components/schemas/Words" }
              seconds: { type: [number, "null"], description: Null until it is spoken }
        paragraphs: { type: array, items: { type: integer }, description: The sentences that end one }
        seconds_per_char: { type: number, description: For estimating what is unspoken }
        characters: { type: integer }
        spoken_characters: { type: integer }
        paid: { type: integer, description: Spoken characters that were billed }
        version: { type: [string, "null"], description: Null if the reading has no name or pronunciations }
        expires_at: { type: [integer, "null"] }
        audio_url: { type: string }

    Usage:
      type: object
      properties:
        characters: { type: integer }
        units: { type: integer }
        units_by_provider: { type: object, additionalProperties: { type: integer } }
        segments: { type: integer }
        cached: { type: integer, description: How many of the segments came from the cache }
        days:
          type: array
          items:
            type: object
            properties:
              day: { type: string, format: date }
              app: { type: string }
              characters: { type: integer }
              units: { type: integer }
              units_by_provider: { type: object, additionalProperties: { type: integer } }
              segments: { type: integer }
              cached: { type: integer }

    SpeechRequest:
      type: object
      description: Other fields are ignored, except for references, which is refused
      required: [text, reference_id]
      properties:
        text: { type: string, maxLength: 5000 }
        reference_id: { type: string, description: A voice }
        markup: { type: string, enum: [plain, markdown, html], description: By default the text is spoken as given }
        language: { type: string, description: Guides what is read of the markup }
        format: { type: string, default: mp3, description: "mp3, wav or pcm. Anything else gives mp3" }
        sample_rate: { type: integer, minimum: 8000, maximum: 48000, default: 44100 }
        mp3_bitrate: { type: integer, minimum: 8, maximum: 320000, default: 64, description: Up to 320 is in kbit/s }
        prosody:
          type: object
          properties:
            volume: { type: number, minimum: -20, maximum: 20, description: In decibels }
            speed: { type: number, minimum: 0.5, maximum: 2 }
        speed: { type: number, minimum: 0.5, maximum: 2 }
        temperature: { type: number, minimum: 0, maximum: 2 }
        top_p: { type: number, minimum: 0, maximum: 2 }
        normalize: { type: boolean }

    OpenAiSpeechRequest:
      type: object
      required: [input, voice]
      properties:
        input: { type: string, maxLength: 5000 }
        voice: { type: [string, object], description: "A voice id, an alias or a name of OpenAI's, or an object with it as id" }
        markup: { type: string, enum: [plain, markdown, html], default: markdown }
        language: { type: string, description: Guides what is read of the markup }
        model: { type: string, description: An engine label }
        response_format: { type: string, enum: [mp3, opus, aac, flac, wav, pcm], default: mp3 }
        sample_rate: { type: integer, minimum: 8000, maximum: 48000, description: "By default 24000 for pcm, else the provider's" }
        stream_format: { type: string, enum: [audio, sse], default: audio, description: "sse gives speech.audio.delta events, and then speech.audio.done" }
        instructions: { type: string, description: Ignored }
        speed: { type: number, minimum: 0.25, maximum: 4 }

    VoicePage:
      type: object
      properties:
        total: { type: integer }
        page: { type: integer }
        pageSize: { type: integer }
        totalPages: { type: integer, description: "While a long list is first being read, the reply also has `partial: true`" }
        items:
          type: array
          items:
            type: object
            properties:
              voiceId: { type: string }
              provider: { type: string }
              title: { type: [string, "null"] }
              description: { type: [string, "null"] }
              isPersonal: { type: boolean }
              primaryLanguage: { type: [string, "null"] }
              languages: { type: array, items: { type: string } }

    SpentBudget:
      type: object
      description: An error has these when a budget has run out
      properties:
        budget: { type: string, enum: [ticket, subject, listener, app, service] }
        period: { type: string, enum: [day, month] }
        renews_at: { type: integer, description: Unix time }

    Error:
      type: object
      allOf: [{ $ref: "#/components/schemas/SpentBudget" }]
      properties:
        code:
          type: string
          enum:
            - unauthorized
            - ticket_expired
            - ticket_used
            - forbidden
            - invalid_request
            - not_found
            - limit_exceeded
            - quota_exceeded
            - rate_limited
            - busy
            - provider_unavailable
            - provider_failed
            - restarting
            - internal_error
        message: { type: string }
        requestId: { type: string }
