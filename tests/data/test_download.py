"""The download, against a server that each test starts on the loopback address."""

import io
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from retailcausal.cli import main
from retailcausal.data.official import find_files

PRODUCTS = b"COM_CODE,UPC,DESCRIP\n1,420,COLA\n"


def zipped():
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr(zipfile.ZipInfo("wsdr.csv"), "STORE,UPC\n" + "21,420\n" * 5000)
    return content.getvalue()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        fault = self.server.fault if self.path.endswith(".zip") else None
        body = zipped() if self.path.endswith(".zip") else PRODUCTS
        self.send_response(404 if fault == "absent" else 200)
        if fault == "web page":
            body = b"<html>We have moved</html>"
        if fault != "cut without a length":
            self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body[:9000] if fault and fault.startswith("cut") else body)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.fault, server.asked = None, []
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def fetch(server, folder, category="soft-drinks"):
    address = f"http://127.0.0.1:{server.server_port}"
    return main(["download", category, str(folder), "--base-url", address])


def test_terms_come_first_and_files_are_fetched_once(server, tmp_path, capsys):
    assert fetch(server, tmp_path) == 0
    shown = capsys.readouterr().err
    assert shown.startswith("The Dominick's data") and "academic research only" in shown
    assert [path.read_bytes() for path in find_files(tmp_path)] == [zipped(), PRODUCTS]
    assert fetch(server, tmp_path) == 0
    assert server.asked == ["/upc_csv-files/upcsdr.csv", "/movement_csv-files/wsdr.zip"]


@pytest.mark.parametrize("fault", ["absent", "web page", "cut", "cut without a length"])
def test_a_failure_leaves_no_partial_file(server, tmp_path, capsys, fault):
    server.fault = fault
    assert fetch(server, tmp_path) == 1
    assert "by hand" in capsys.readouterr().err.splitlines()[-1]
    assert [path.name for path in tmp_path.iterdir()] == ["upcsdr.csv"]


def test_a_misspelt_category_asks_for_nothing(server, tmp_path, capsys):
    assert fetch(server, tmp_path, "softdrinks") == 1
    assert "Did you mean 'soft-drinks'" in capsys.readouterr().err
    assert server.asked == []


def test_analgesics_are_fetched_under_the_archives_name(server, tmp_path):
    assert fetch(server, tmp_path, "analgesics") == 0
    assert server.asked[-1] == "/movement_csv-files/wana_csv.zip"
    assert find_files(tmp_path, "analgesics")[0].read_bytes() == zipped()


def test_downloads_have_ordinary_permissions(server, tmp_path):
    assert fetch(server, tmp_path) == 0
    (tmp_path / "ordinary").touch()
    assert len({path.stat().st_mode for path in tmp_path.iterdir()}) == 1
