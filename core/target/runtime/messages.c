/* Reads the agent's requests, and writes its replies. */
#include "agent.h"

struct text *fields;
long field_count;
static struct text reply;
static long reply_count;

static void reserve(struct text *text, size_t more) {
  if (text->size + more >= text->room &&
      !(text->bytes = realloc(text->bytes, text->room = 2 * text->size + more + 1)))
    quit();
}

void append(struct text *text, const char *bytes, size_t size) {
  reserve(text, size);
  if (size > 0)
    memcpy(text->bytes + text->size, bytes, size);
  text->bytes[text->size += size] = '\0';
}

ssize_t read_more(int file, struct text *text, size_t most) {
  ssize_t got;
  reserve(text, most);
  got = read(file, text->bytes + text->size, most);
  text->bytes[text->size += got > 0 ? got : 0] = '\0';
  return got;
}

/* The next `size` bytes of standard input. They last until the next call. */
static const char *receive(size_t size) {
  static struct text input;
  static size_t used;
  if (input.size - used < size) {
    if (used > 0)
      memmove(input.bytes, input.bytes + used, input.size -= used);
    for (used = 0; input.size < size;)
      if (wait_for(STDIN_FILENO, POLLIN, 60) && read_more(STDIN_FILENO, &input, chunk) <= 0)
        quit();
  }
  return input.bytes + (used += size) - size;
}

static long receive_number(void) {
  long number = 0;
  char digit;
  while ((digit = *receive(1)) != '\n')
    number = 10 * number + digit - '0';
  return number;
}

static void send_bytes(const char *bytes, size_t size) {
  while (size > 0) {
    const ssize_t sent = write(STDOUT_FILENO, bytes, size);
    if (sent < 0 && errno != EAGAIN)
      quit();
    if (sent < 0)
      wait_for(STDOUT_FILENO, POLLOUT, 60);
    else
      bytes += sent, size -= sent;
  }
}

void answer_bytes(const char *bytes, size_t size) {
  char length[32];
  append(&reply, length, sprintf(length, "%zu\n", size));
  append(&reply, bytes, size);
  append(&reply, "\n", 1);
  reply_count++;
}

void answer(const char *format, ...) {
  char *text;
  va_list values;
  va_start(values, format);
  if (vasprintf(&text, format, values) < 0)
    quit();
  va_end(values);
  answer_bytes(text, strlen(text));
  free(text);
}

void fail(const char *verb, const char *path) {
  const char *cause = strerror(errno);
  reply.size = reply_count = 0;
  answer("error");
  answer("cannot %s %s: %s", verb, path, cause);
}

char *word(long position) { return fields[position].bytes; }

void receive_request(void) {
  long at;
  field_count = receive_number();
  if (!(fields = calloc(field_count, sizeof *fields)))
    quit();
  for (at = 0; at < field_count; at++) {
    const long size = receive_number();
    append(&fields[at], receive(size + 1), size);
  }
  reply.size = reply_count = 0;
  answer("ok");
}

void send_reply(void) {
  char count[32];
  send_bytes(count, sprintf(count, "%ld\n", reply_count));
  send_bytes(reply.bytes, reply.size);
  while (field_count > 0)
    free(fields[--field_count].bytes);
  free(fields);
}
