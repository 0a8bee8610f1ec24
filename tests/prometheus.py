"""A real Prometheus on loopback."""

import json
import shutil
import subprocess
from contextlib import asynccontextmanager

import httpx

from eightcount_service.ports import free_ports
from tests.servers import is_listening, required
from tests.services.stack import eventually


class Prometheus:
    def __init__(self, http):
        self._http = http

    async def ask(self, path, **parameters):
        reply = await self._http.get(f"/api/v1/{path}", params=parameters)
        assert reply.is_success, reply.text
        return reply.json()["data"]

    async def query(self, expression):
        return (await self.ask("query", query=expression))["result"]


@asynccontextmanager
async def scraping(folder, addresses, rules):
    """Scrapes, and evaluates the rules, twice a second."""
    folder.mkdir()
    config = {
        "global": {"scrape_interval": "500ms", "evaluation_interval": "500ms"},
        "rule_files": ["rules.json"],
        "scrape_configs": [{"job_name": "eightcount", "static_configs": [{"targets": addresses}]}],
    }
    for name, content in {"config.json": config, "rules.json": rules}.items():
        (folder / name).write_text(json.dumps(content))
    program, [port] = required(shutil.which("prometheus"), "Prometheus"), free_ports(1)
    options = ["--config.file=config.json", "--storage.tsdb.path=data", f"--web.listen-address=127.0.0.1:{port}"]
    with subprocess.Popen([program, *options, "--log.level=error"], cwd=folder) as process:
        try:
            async with httpx.AsyncClient(base_url=f"http://127.0.0.1:{port}", trust_env=False, timeout=60) as http:

                async def is_ready():
                    return is_listening(port) and (await http.get("/-/ready")).is_success

                await eventually(is_ready)
                yield Prometheus(http)
        finally:
            process.kill()
