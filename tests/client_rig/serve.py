"""Runs the real client in the current directory, beside a server that takes its uploads.

    serve.py TASKS DOWNLOADS UPLOADS

It ends when so many tasks have. Start it only in a private network namespace.
"""
import http.server
import re
import subprocess
import sys
import threading
from pathlib import Path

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
command = ["timeout", "40", "stdbuf", "-oL", "boinc", "--no_gui_rpc"]
with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as client:
    for line in client.stdout:
        print(line, end="")
        tasks -= bool(re.search("Computation for task .* finished", line))
        if not tasks:
            client.terminate()
sys.exit(tasks)
