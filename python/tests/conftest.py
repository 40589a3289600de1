import http.server
import os
import subprocess
import threading

import pytest

from porthole._launch import find_binary

ROWS = "".join(f"<tr><td>Item {number}<td>{number}<td>{number * 2}" for number in range(1500))
PAGES = {
    "/shop": f"""<title>Shop</title><form method=post action=/orders><label>City <input name=city></label>
        <button>Place order</button></form><table><tr><th>Item<th>Price<th>Price{ROWS}</table>""",
    "/slow": "<title>Slow</title><button onclick=\"document.body.append('Clicked')\">Go</button>",
}


@pytest.fixture(autouse=True)
def own_folders(tmp_path, monkeypatch):
    settings = {"STATE_DIR": tmp_path / "state", "DOWNLOAD_DIR": tmp_path, "AUTO_INSTALL": "off", "PROXY": "off"}
    for name, value in settings.items():
        monkeypatch.setenv(f"PORTHOLE_{name}", str(value))


@pytest.fixture
def shell():
    def run(*words):
        return subprocess.run([find_binary(None), *words], capture_output=True, text=True, env=os.environ).stdout

    yield run
    run("stop")


@pytest.fixture
def site():
    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.send_header("Content-Type", "text/html")
            self.end_headers()
            self.wfile.write(PAGES.get(self.path, f"<title>Page</title><p>This is {self.path}").encode())

        def do_POST(self):
            server.posts.append(self.rfile.read(int(self.headers["Content-Length"])).decode())
            self.do_GET()

        def log_message(self, *_):
            pass

    server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.posts, server.url = [], f"http://127.0.0.1:{server.server_port}"
    threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
    yield server
    server.shutdown()
