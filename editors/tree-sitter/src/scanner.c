// The two choices that need a look ahead. Both tokens are empty.

#include <string.h>
#include <wctype.h>

#include "tree_sitter/parser.h"

enum Token { LINE_END, BEFORE_PAUSE };

static bool eat(TSLexer *lexer, int32_t character) {
  if (lexer->lookahead != character) return false;
  lexer->advance(lexer, false);
  return true;
}

static void eat_spaces(TSLexer *lexer) {
  while (eat(lexer, ' ') || eat(lexer, '\t')) {}
}

// Passes blank lines and line comments too. Gives false at a slash that begins no such comment.
static bool eat_gap(TSLexer *lexer) {
  for (;;) {
    eat_spaces(lexer);
    if (eat(lexer, '\n') || eat(lexer, '\r')) continue;
    if (!eat(lexer, '/')) return true;
    if (!eat(lexer, '/')) return false;
    while (lexer->lookahead != '\n' && !lexer->eof(lexer)) lexer->advance(lexer, false);
  }
}

// Longer words are cut, and are still longer than any keyword.
typedef struct {
  char letters[16];
} Word;

static Word eat_word(TSLexer *lexer) {
  Word word = {{0}};
  for (size_t at = 0; at + 1 < sizeof word.letters; at++) {
    int32_t next = lexer->lookahead;
    if (next < 128 && next != '_' && !iswalnum(next)) break;
    word.letters[at] = next < 128 ? (char)next : '?';
    lexer->advance(lexer, false);
  }
  return word;
}

static bool is(Word word, const char *keyword) { return strcmp(word.letters, keyword) == 0; }

static bool carries_on(TSLexer *lexer) {
  if (lexer->lookahead == '.' || lexer->lookahead == '{') return true;
  Word word = eat_word(lexer);
  eat_spaces(lexer);
  // `else =>` begins an arm.
  return is(word, "and") || is(word, "or") || is(word, "because") || (is(word, "else") && lexer->lookahead != '=');
}

static bool line_ends(TSLexer *lexer) {
  if (lexer->eof(lexer) || lexer->lookahead == '}') return true;
  if (lexer->lookahead != '\n' && lexer->lookahead != '\r' && lexer->lookahead != '/') return false;
  bool was_slash = lexer->lookahead == '/';
  return eat_gap(lexer) ? !carries_on(lexer) : !was_slash;
}

// Whether the comma just passed belongs to an `apply`, and not to the list around it.
static bool pauses(TSLexer *lexer) {
  eat_gap(lexer);
  Word word = eat_word(lexer);
  if (lexer->lookahead == ':') return false;
  return is(word, "from") || is(word, "for") || is(word, "while") || is(word, "until") || is(word, "indefinitely");
}

bool tree_sitter_turnwright_external_scanner_scan(void *state, TSLexer *lexer, const bool *valid) {
  lexer->mark_end(lexer);
  eat_spaces(lexer);
  if (eat(lexer, ',')) {
    lexer->result_symbol = BEFORE_PAUSE;
    return valid[BEFORE_PAUSE] && pauses(lexer);
  }
  lexer->result_symbol = LINE_END;
  return valid[LINE_END] && line_ends(lexer);
}

void *tree_sitter_turnwright_external_scanner_create(void) { return NULL; }
void tree_sitter_turnwright_external_scanner_destroy(void *state) {}
unsigned tree_sitter_turnwright_external_scanner_serialize(void *state, char *buffer) { return 0; }
void tree_sitter_turnwright_external_scanner_deserialize(void *state, const char *buffer, unsigned length) {}
