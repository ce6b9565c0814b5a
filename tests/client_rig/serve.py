"""Runs the real client in the current directory, beside a server that takes its uploads.

    serve.py TASKS DOWNLOADS UPLOADS

It ends when so many tasks have. Start it only in a private network namespace.
"""
import http.server
import re
import sys
import threading
from pathlib import Path

from client import LOG, Client

tasks, downloads, uploads = int(sys.argv[1]), Path(sys.argv[2]), Path(sys.argv[3])


class Server(http.server.BaseHTTPRequestHandler):
    def answer(self, body):
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def do_GET(self):
        self.answer((downloads / Path(self.path).name).read_bytes())

    def do_POST(self):
        head, is_upload, data = self.rfile.read(int(self.headers["Content-Length"])).partition(
            b"<data>\n"
        )
        if is_upload:
            (uploads / re.search(b"<name>(.*)</name>", head)[1].decode()).write_bytes(data)
        self.answer(
            b"<data_server_reply><status>0</status>\n<file_size>0</file_size>\n</data_server_reply>"
        )


threading.Thread(
    target=http.server.ThreadingHTTPServer(("127.0.0.1", 8080), Server).serve_forever, daemon=True
).start()
with Client() as client:
    client.wait_until(
        lambda: len(re.findall("Computation for task .* finished", LOG.read_text())) >= tasks,
        f"{tasks} finished tasks",
        seconds=40,
    )
    client.quit()
print(LOG.read_text(), end="")
