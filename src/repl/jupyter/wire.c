#include "repl/jupyter/wire.h"

#include <errno.h>
#include <fcntl.h>
#include <openssl/core_names.h>
#include <openssl/evp.h>
#include <openssl/rand.h>
#include <string.h>
#include <time.h>
#include <unistd.h>
#include <zmq.h>

#include "base/lock.h"
#include "tools/text.h"

// The signed frames, which follow the route, the delimiter and the signature.
enum { PART_HEADER, PART_PARENT, PART_METADATA, PART_CONTENT, PART_COUNT };
enum { LINGER_MILLISECONDS = 500, LARGEST_FRAME = 1 << 26 };

static const char delimiter[] = "<IDS|MSG>";

typedef struct Frame {
  const char *bytes;
  size_t size;
} Frame;

typedef struct Signature {
  char text[2 * EVP_MAX_MD_SIZE + 1];
} Signature;

void wire_note(const Wire *wire, const char *format, ...) {
  char text[sizeof((Error *)0)->message];
  va_list values;
  va_start(values, format);
  vsnprintf(text, sizeof text, format, values);
  va_end(values);
  dprintf(wire->log, "heddle: %s\n", text);
}

static void write_hex(char *text, const unsigned char *bytes, size_t size) {
  for (size_t i = 0; i < size; i++) snprintf(text + 2 * i, 3, "%02x", bytes[i]);
}

// Empty if it could not be made.
static Signature sign(const Wire *wire, const Frame parts[PART_COUNT]) {
  Signature signature = {0};
  unsigned char digest[EVP_MAX_MD_SIZE];
  size_t size;
  EVP_MAC_CTX *signer = EVP_MAC_CTX_dup(wire->signer);
  bool is_sound = signer;
  for (size_t i = 0; i < PART_COUNT; i++)
    is_sound = is_sound && EVP_MAC_update(signer, (const unsigned char *)parts[i].bytes, parts[i].size);
  if (is_sound && EVP_MAC_final(signer, digest, &size, sizeof digest)) write_hex(signature.text, digest, size);
  EVP_MAC_CTX_free(signer);
  return signature;
}

static void prepare_signer(Wire *wire) {
  const Connection *connection = &wire->connection;
  EVP_MAC *hmac = EVP_MAC_fetch(NULL, "HMAC", NULL);
  wire->signer = hmac ? EVP_MAC_CTX_new(hmac) : NULL;
  EVP_MAC_free(hmac);
  OSSL_PARAM parameters[] = {OSSL_PARAM_construct_utf8_string(OSSL_MAC_PARAM_DIGEST, (char *)connection->digest, 0),
                             OSSL_PARAM_END};
  unsigned char session[sizeof wire->session / 2];
  if (!wire->signer || RAND_bytes(session, sizeof session) != 1 ||
      !EVP_MAC_init(wire->signer, (const unsigned char *)connection->key, strlen(connection->key), parameters))
    fail(ERROR_UNSUPPORTED, "OpenSSL cannot sign with hmac-%s. Use hmac-sha256", connection->digest);
  write_hex(wire->session, session, sizeof session);
}

static void bind_channel(Wire *wire, Channel channel) {
  const char *endpoint = wire->connection.endpoints[channel];
  void *socket = zmq_socket(wire->context, channel == CHANNEL_IOPUB ? ZMQ_PUB : ZMQ_ROUTER);
  zmq_setsockopt(socket, ZMQ_LINGER, &(int){LINGER_MILLISECONDS}, sizeof(int));
  zmq_setsockopt(socket, ZMQ_MAXMSGSIZE, &(int64_t){LARGEST_FRAME}, sizeof(int64_t));
  zmq_setsockopt(socket, ZMQ_IPV6, &(int){strchr(endpoint, '[') != NULL}, sizeof(int));
  // A client that reconnects keeps its identity.
  if (channel != CHANNEL_IOPUB) zmq_setsockopt(socket, ZMQ_ROUTER_HANDOVER, &(int){1}, sizeof(int));
  // A full queue drops messages, and a client that misses `idle` waits for ever.
  if (channel != CHANNEL_HEARTBEAT) zmq_setsockopt(socket, ZMQ_SNDHWM, &(int){0}, sizeof(int));
  if (zmq_bind(socket, endpoint) != 0) {
    int reason = errno;
    zmq_close(socket);
    fail(ERROR_SYSTEM, "cannot listen at %s: %s. Start the kernel again, with a new connection file", endpoint,
         zmq_strerror(reason));
  }
  wire->sockets[channel] = socket;
}

void wire_open(Wire *wire, const Connection *connection) {
  *wire = (Wire){.connection = *connection, .lock = PTHREAD_MUTEX_INITIALIZER, .context = zmq_ctx_new()};
  if (!wire->context) fail(ERROR_SYSTEM, "cannot start ZeroMQ: %s", zmq_strerror(errno));
  wire->log = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  prepare_signer(wire);
  for (Channel channel = 0; channel < CHANNEL_COUNT; channel++) bind_channel(wire, channel);
}

void wire_close(Wire *wire) {
  if (!wire->context) return;
  for (Channel channel = 0; channel < CHANNEL_COUNT && wire->sockets[channel]; channel++) {
    const char *endpoint = wire->connection.endpoints[channel];
    zmq_close(wire->sockets[channel]);
    if (!strncmp(endpoint, "ipc://", strlen("ipc://"))) unlink(endpoint + strlen("ipc://"));
  }
  while (zmq_ctx_term(wire->context) != 0 && errno == EINTR) {
  }
  EVP_MAC_CTX_free(wire->signer);
  arena_release(&wire->arena);
  close(wire->log);
}

// One message, as an array of strings of bytes. NULL if none is waiting.
static json_t *receive_frames(void *socket) {
  json_t *frames = NULL;
  zmq_msg_t frame;
  zmq_msg_init(&frame);
  for (bool has_more = true; has_more;) {
    if (zmq_msg_recv(&frame, socket, ZMQ_DONTWAIT) < 0) {
      has_more = errno == EINTR;
      continue;
    }
    if (!frames) frames = json_array();
    json_array_append_new(frames, json_stringn_nocheck(zmq_msg_data(&frame), zmq_msg_size(&frame)));
    has_more = zmq_msg_more(&frame);
  }
  zmq_msg_close(&frame);
  return frames;
}

static Frame frame_at(const json_t *frames, size_t index) {
  const json_t *frame = json_array_get(frames, index);
  return (Frame){json_string_value(frame), json_string_length(frame)};
}

static Frame frame_of(const char *text) { return (Frame){text, strlen(text)}; }

// It takes as long wherever they differ.
static bool frame_is(Frame frame, const char *text) {
  return *text && frame.size == strlen(text) && !CRYPTO_memcmp(frame.bytes, text, frame.size);
}

static void send_frame(void *socket, Frame frame, bool has_more) {
  while (zmq_send(socket, frame.bytes, frame.size, has_more ? ZMQ_SNDMORE : 0) < 0 && errno == EINTR) {
  }
}

static bool is_replay(Wire *wire, Frame signature) {
  LOCK_UNTIL_RETURN(&wire->lock);
  void **slot = map_slot(&wire->arena, &wire->seen, signature.bytes, signature.size);
  bool was_seen = *slot;
  *slot = wire;
  return was_seen;
}

// Returns what is wrong with the message, or NULL. Nothing is parsed before the signature is checked.
static const char *read_request(Wire *wire, const json_t *frames, Request *request) {
  size_t at = 0, count = json_array_size(frames);
  for (; at < count && !frame_is(frame_at(frames, at), delimiter); at++)
    json_array_append(request->route, json_array_get(frames, at));
  if (count < at + 2 + PART_COUNT) return "lacks some of its frames";
  Frame signature = frame_at(frames, at + 1), parts[PART_COUNT];
  for (size_t i = 0; i < PART_COUNT; i++) parts[i] = frame_at(frames, at + 2 + i);
  if (!signature.size) return "is not signed";
  if (!frame_is(signature, sign(wire, parts).text)) return "has the wrong signature";
  if (is_replay(wire, signature)) return "has come before";
  request->header = json_loadb(parts[PART_HEADER].bytes, parts[PART_HEADER].size, 0, NULL);
  request->content = json_loadb(parts[PART_CONTENT].bytes, parts[PART_CONTENT].size, JSON_ALLOW_NUL, NULL);
  if (!(request->type = json_text_at(request->header, "msg_type"))) return "has no msg_type in its header";
  return json_is_object(request->content) ? NULL : "has no JSON object as its content";
}

bool wire_receive(Wire *wire, Channel channel, Request *request) {
  for (json_t *frames; (frames = receive_frames(wire->sockets[channel]));) {
    *request = (Request){channel, .route = json_array()};
    const char *problem = read_request(wire, frames, request);
    json_decref(frames);
    if (!problem) return true;
    wire_note(wire, "dropped a message that %s", problem);
    request_release(request);
  }
  return false;
}

void request_release(Request *request) {
  json_decref(request->route);
  json_decref(request->header);
  json_decref(request->content);
}

static json_t *make_header(Wire *wire, const char *type) {
  struct timespec now;
  char date[32];
  clock_gettime(CLOCK_REALTIME, &now);
  strftime(date, sizeof date, "%Y-%m-%dT%H:%M:%S", gmtime_r(&now.tv_sec, &(struct tm){0}));
  return json_pack("{so ss ss so ss ss}", "msg_id", json_sprintf("%s_%llu", wire->session, wire->sent_count++),
                   "session", wire->session, "username", "heddle", "date",
                   json_sprintf("%s.%06ldZ", date, now.tv_nsec / 1000), "msg_type", type, "version", PROTOCOL_VERSION);
}

// Takes over `content`.
static void send_message(Wire *wire, Channel channel, const json_t *route, const json_t *parent, const char *type,
                         json_t *content) {
  json_t *header = make_header(wire, type);
  char *texts[PART_COUNT] = {json_dumps(header, JSON_COMPACT), parent ? json_dumps(parent, JSON_COMPACT) : strdup("{}"),
                             strdup("{}"), json_dumps(content, JSON_COMPACT)};
  Frame parts[PART_COUNT];
  size_t made = 0;
  for (; made < PART_COUNT && texts[made]; made++) parts[made] = frame_of(texts[made]);
  if (made == PART_COUNT) {
    void *socket = wire->sockets[channel];
    if (!route) send_frame(socket, frame_of(type), true); // The topic.
    for (size_t i = 0; i < json_array_size(route); i++) send_frame(socket, frame_at(route, i), true);
    send_frame(socket, frame_of(delimiter), true);
    send_frame(socket, frame_of(sign(wire, parts).text), true);
    for (size_t i = 0; i < PART_COUNT; i++) send_frame(socket, parts[i], i + 1 < PART_COUNT);
  } else {
    wire_note(wire, "out of memory for a message of type %s", type);
  }
  for (size_t i = 0; i < PART_COUNT; i++) free(texts[i]);
  json_decref(header);
  json_decref(content);
}

void wire_reply(Wire *wire, const Request *request, json_t *content) {
  char type[64];
  snprintf(type, sizeof type, "%.*sreply", (int)(strlen(request->type) - strlen("request")), request->type);
  send_message(wire, request->channel, request->route, request->header, type, content);
}

void wire_publish(Wire *wire, const json_t *parent, const char *type, json_t *content) {
  LOCK_UNTIL_RETURN(&wire->lock);
  send_message(wire, CHANNEL_IOPUB, NULL, parent, type, content);
}

void wire_publish_status(Wire *wire, const json_t *parent, const char *state) {
  wire_publish(wire, parent, "status", json_pack("{ss}", "execution_state", state));
}

void wire_echo_heartbeat(Wire *wire) {
  void *socket = wire->sockets[CHANNEL_HEARTBEAT];
  json_t *frames = receive_frames(socket);
  for (size_t i = 0, count = json_array_size(frames); i < count; i++)
    send_frame(socket, frame_at(frames, i), i + 1 < count);
  json_decref(frames);
}
