"""A small RTSP camera on loopback: Basic sign-in, and H.264 as RTP inside the TCP connection."""

import base64
import itertools
import re
import socketserver
import struct
import time
from contextlib import suppress
from fractions import Fraction
from threading import Event

import av

from tests.edge.stand_ins import room, with_noise

PASSWORD = "s3cret/word"
_SDP = "v=0\r\ns=-\r\nm=video 0 RTP/AVP 96\r\na=rtpmap:96 H264/90000\r\na=control:track\r\n"


class RtspServer(socketserver.ThreadingTCPServer):
    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Connection)
        self.sending = Event()
        self.sending.set()

    def url(self, password="s3cret%2Fword", path="live"):
        return f"rtsp://admin:{password}@127.0.0.1:{self.server_address[1]}/{path}"


class _Connection(socketserver.StreamRequestHandler):
    def handle(self):
        with suppress(ConnectionError):
            while lines := list(iter(lambda: self.rfile.readline().decode().strip(), "")):
                method, url, _ = lines[0].split()
                headers = dict(line.split(": ", 1) for line in lines[1:])
                status, fields, body = self._answer(method, url, headers)
                fields |= {"CSeq": headers["CSeq"], "Session": 1, "Content-Length": len(body)}
                head = "".join(f"{name}: {value}\r\n" for name, value in fields.items())
                self.wfile.write(f"RTSP/1.0 {status}\r\n{head}\r\n{body}".encode())
                if method == "PLAY":
                    self._play()
                    self.rfile.read()

    def _answer(self, method, url, headers):
        if headers.get("Authorization") != "Basic " + base64.b64encode(f"admin:{PASSWORD}".encode()).decode():
            return "401 Unauthorized", {"WWW-Authenticate": 'Basic realm="camera"'}, ""
        if "/live" not in url:
            return "404 Not Found", {}, ""
        fields = {"Transport": "RTP/AVP/TCP;unicast;interleaved=0-1"} if method == "SETUP" else {}
        return "200 OK", fields, _SDP if method == "DESCRIBE" else ""

    def _play(self):
        encoder = av.CodecContext.create("libx264", "w")
        encoder.width, encoder.height, encoder.pix_fmt, encoder.time_base = 320, 180, "yuv420p", Fraction(1, 30)
        encoder.options = {"preset": "ultrafast", "tune": "zerolatency", "g": "15", "threads": "1"}
        sequence, start_s = itertools.count(), time.monotonic()
        for number in itertools.takewhile(lambda _: self.server.sending.is_set(), itertools.count()):
            time.sleep(max(0, start_s + number / 30 - time.monotonic()))
            picture = av.VideoFrame.from_ndarray(with_noise(room(), number), "rgb24")
            picture.pts = number
            units = re.split(b"\0?\0\0\1", b"".join(map(bytes, encoder.encode(picture))))[1:]
            for unit in units:
                marker = 0x80 * (unit is units[-1])
                packet = struct.pack("!BBHII", 0x80, 96 | marker, next(sequence), 3000 * number, 1) + unit
                self.wfile.write(struct.pack("!cBH", b"$", 0, len(packet)) + packet)
