#include <stdio.h>
#include <string.h>
#include <turnwright.h>

int main(void) {
  static char pack[1 << 20];
  size_t length = fread(pack, 1, sizeof pack, stdin);

  TurnwrightSession *session = turnwright_new(NULL, NULL);
  puts(turnwright_load_pack(session, pack, length));
  puts(turnwright_send(session, "{\"method\": \"new_world\", \"params\": {\"seed\": 42}}"));
  puts(turnwright_send(session, "{\"method\": \"add_token\", \"params\": {\"name\": \"Ash\"}}"));
  puts(turnwright_send(session, "{\"method\": \"raise\", \"params\": "
                                "{\"event\": \"damage\", \"fields\": {\"target\": 0, \"amount\": 3}}}"));
  const char *hp = turnwright_send(session, "{\"method\": \"get\", \"params\": {\"token\": 0, \"stat\": \"hp\"}}");
  int is_right = strstr(hp, "\"result\":7") != NULL;
  turnwright_free(session);
  return !is_right;
}
