// Plays a script through the C library, for `bench.js`. `tests/src/bin/play-script.rs` describes the script.

#define _POSIX_C_SOURCE 200809L
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <turnwright.h>

static double seconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec + now.tv_nsec / 1e9;
}

int main(void) {
  char *script = NULL;
  size_t capacity = 0, bytes = 0;
  if (getdelim(&script, &capacity, '\0', stdin) < 0) return 2;
  TurnwrightSession *session = turnwright_new(NULL, NULL);
  double start = seconds();
  for (char *line = script, *end; (end = strchr(line, '\n')); line = end + 1) {
    *end = '\0';
    if (*line) {
      bytes += strlen(turnwright_send(session, line));
    } else {
      printf("%.9f %zu\n", seconds() - start, bytes);
      bytes = 0;
      start = seconds();
    }
  }
  turnwright_free(session);
  free(script);
  return 0;
}
