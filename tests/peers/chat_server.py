"""A scripted OpenAI-compatible server on loopback, for the faults that a real one seldom shows.

    chat_server.py FOLDER [ACT...]

It writes its address to FOLDER/address, and each request as a line of FOLDER/requests.jsonl. The
nth completion follows the nth act, and the last act repeats. An act is a status like 503, "hang",
"drop", "garbage", "hold" (answers once FOLDER/go exists), "meet" (answers when four requests are
waiting), "echo" (quotes the key), "redirect=ADDRESS", or else the text to answer with.
"""

import json
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

FOLDER, ACTS = Path(sys.argv[1]), sys.argv[2:]
PLAIN_ANSWER = "Diagnosis: ill."
lock, meeting = threading.Lock(), threading.Barrier(4)


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_: object) -> None:
        pass

    def record(self, body: object) -> None:
        entry = {"path": self.path, "key": self.headers["Authorization"], "body": body}
        with (FOLDER / "requests.jsonl").open("a") as log:
            print(json.dumps(entry), file=log)

    def reply(self, status: int, tree: object, **headers: str) -> None:
        body = json.dumps(tree).encode()
        self.send_response(status)
        for name, value in (headers | {"Content-Length": str(len(body))}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def answer(self, text: str) -> None:
        message = {"role": "assistant", "content": text}
        self.reply(200, {"choices": [{"message": message, "finish_reason": "stop"}]})

    def do_GET(self) -> None:
        with lock:
            self.record(None)
        self.reply(200, {"data": [{"id": "scripted"}]})

    def do_POST(self) -> None:
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        with lock:
            self.record(body)
            act = ACTS.pop(0) if len(ACTS) > 1 else ACTS[0]
        self.perform(act)

    def perform(self, act: str) -> None:
        said = f"you sent {self.headers['Authorization']}"
        match act.split("=", 1):
            case [status] if status.isdigit():
                self.reply(int(status), {"error": {"message": said}})
            case ["redirect", address]:
                self.reply(307, {}, Location=f"{address}/v1/chat/completions")
            case ["hang"]:
                threading.Event().wait()
            case ["drop"]:
                self.send_response(200)
                self.send_header("Content-Length", "100")
                self.end_headers()
                self.close_connection = True
            case ["garbage"]:
                self.reply(200, [])
            case ["echo"]:
                self.answer(said)
            case ["hold"]:
                while not (FOLDER / "go").exists():
                    time.sleep(0.01)
                self.answer(PLAIN_ANSWER)
            case ["meet"]:
                meeting.wait()
                self.answer(PLAIN_ANSWER)
            case _:
                self.answer(act)


class Server(ThreadingHTTPServer):
    request_queue_size = 256


if __name__ == "__main__":
    server = Server(("127.0.0.1", 0), Handler)
    FOLDER.mkdir(exist_ok=True)
    (FOLDER / "requests.jsonl").touch()
    (FOLDER / "address").write_text(f"http://127.0.0.1:{server.server_port}")
    server.serve_forever()
