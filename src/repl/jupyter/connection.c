#include "repl/jupyter/connection.h"

#include <arpa/inet.h>
#include <openssl/evp.h>
#include <string.h>

#include "tools/text.h"

static const char *const port_names[CHANNEL_COUNT] = {"shell_port", "control_port", "iopub_port", "stdin_port",
                                                      "hb_port"};

static const char *text_or(const json_t *file, const char *key, const char *otherwise, Arena *arena) {
  const json_t *value = json_object_get(file, key);
  return !value ? otherwise : arena_format(arena, "%s", json_is_string(value) ? json_string_value(value) : "");
}

// The start of each endpoint. No name is looked up, so none can lead elsewhere.
static const char *loopback_prefix(const char *address, Arena *arena) {
  struct in_addr four;
  struct in6_addr six;
  if (!strcmp(address, "localhost")) address = "127.0.0.1";
  if (inet_pton(AF_INET, address, &four) == 1 && ntohl(four.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET)
    return arena_format(arena, "tcp://%s:", address);
  if (inet_pton(AF_INET6, address, &six) == 1 && IN6_IS_ADDR_LOOPBACK(&six)) return "tcp://[::1]:";
  fail(ERROR_UNSUPPORTED,
       "\"ip\" is '%s', and the kernel listens only on loopback, since it runs whatever it is sent. Use 127.0.0.1, and "
       "an SSH tunnel from another machine",
       address);
}

typedef struct Reading {
  const json_t *file;
  Arena *arena;
  Connection connection;
} Reading;

static void read_endpoints(Reading *reading) {
  Arena *arena = reading->arena;
  const char *transport = text_or(reading->file, "transport", "tcp", arena);
  const char *address = text_or(reading->file, "ip", "127.0.0.1", arena);
  bool is_ipc = !strcmp(transport, "ipc");
  if (!is_ipc && strcmp(transport, "tcp") != 0)
    fail(ERROR_UNSUPPORTED, "\"transport\" is '%s'. Use tcp or ipc", transport);
  const char *prefix = is_ipc ? arena_format(arena, "ipc://%s-", address) : loopback_prefix(address, arena);
  for (Channel channel = 0; channel < CHANNEL_COUNT; channel++) {
    long long port = json_number_at(reading->file, port_names[channel]);
    if (port < 1 || port > UINT16_MAX)
      fail(ERROR_MALFORMED, "\"%s\" must be a number from 1 to 65535", port_names[channel]);
    reading->connection.endpoints[channel] = arena_format(arena, "%s%lld", prefix, port);
  }
}

static void read_fields(void *argument) {
  Reading *reading = argument;
  Connection *connection = &reading->connection;
  read_endpoints(reading);
  connection->key = text_or(reading->file, "key", "", reading->arena);
  if (!*connection->key)
    fail(ERROR_UNSUPPORTED, "there is no \"key\", so any user of this machine could run code as you. Let Jupyter make "
                            "one, by leaving Session.key unset");
  const char *scheme = text_or(reading->file, "signature_scheme", "hmac-sha256", reading->arena);
  if (strncmp(scheme, "hmac-", strlen("hmac-")) != 0 || !EVP_get_digestbyname(scheme + strlen("hmac-")))
    fail(ERROR_UNSUPPORTED, "\"signature_scheme\" is '%s', which is unknown. Use hmac-sha256", scheme);
  connection->digest = scheme + strlen("hmac-");
  if (json_text_at(reading->file, "curve_secretkey"))
    fail(ERROR_UNSUPPORTED, "it asks for CurveZMQ, which the kernel lacks. Turn Jupyter's transport encryption off");
}

Connection connection_read(const char *path, Arena *arena) {
  json_error_t problem;
  json_t *file = json_load_file(path, 0, &problem);
  if (!file && problem.line < 1) fail(ERROR_NOT_FOUND, "%s", problem.text);
  if (!file) fail(ERROR_MALFORMED, "%s:%d: this is not plain JSON in UTF-8: %s", path, problem.line, problem.text);
  Reading reading = {.file = file, .arena = arena};
  Error error;
  bool is_read = attempt(&error, read_fields, &reading);
  json_decref(file);
  if (!is_read) fail(error.kind, "%s: %s", path, error.message);
  return reading.connection;
}
