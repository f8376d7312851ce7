import json
import subprocess

server = subprocess.Popen(
    ["turnwright", "serve", "game.rules"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8"
)


def call(method, **params):
    print(json.dumps({"method": method, "params": params}), file=server.stdin, flush=True)
    reply = json.loads(server.stdout.readline())
    if "error" in reply:
        raise RuntimeError(reply["error"]["message"])
    return reply["result"]


call("new_world", seed=42)
ash = call("add_token", name="Ash")["value"]
call("raise", event="damage", fields={"target": ash, "amount": 3})
assert call("get", token=ash, stat="hp") == 7
