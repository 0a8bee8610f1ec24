"""Wires the gateway service together."""

import asyncio
import json
from pathlib import Path

from fastapi import FastAPI, Request, Response
from starlette.exceptions import HTTPException
from starlette.middleware.gzip import DEFAULT_EXCLUDED_CONTENT_TYPES, GZipMiddleware
from starlette.staticfiles import StaticFiles
from starlette.types import Receive, Scope, Send

from eightcount_api.subjects import EVERY_RIG
from eightcount_gateway.door import Door
from eightcount_gateway.front import Front, is_api
from eightcount_gateway.live.session import Live
from eightcount_gateway.openapi import document
from eightcount_gateway.readiness import check_ready
from eightcount_gateway.refusals import explain
from eightcount_gateway.rest import Rest
from eightcount_gateway.rig_clock import RigClock
from eightcount_gateway.routes import routes
from eightcount_gateway.server import serving
from eightcount_service.runtime import Runtime

# The build hook fills it.
APP_FOLDER = Path(__file__).with_name("app")


async def start(runtime: Runtime) -> None:
    await runtime.listen(EVERY_RIG.clock, RigClock(runtime.link).answer)
    await runtime.exits.enter_async_context(serving(_make_app(runtime), runtime.settings))


def _make_app(runtime: Runtime) -> FastAPI:
    # FastAPI's own telemetry would record raw paths, which hold members' ids.
    app = FastAPI(
        openapi_url=None,
        redirect_slashes=False,
        exception_handlers={HTTPException: _refuse},
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    door = Door(runtime)
    rest = Rest(runtime, door)
    app.add_api_websocket_route("/api/live", Live(runtime, door).serve)
    for route in routes():
        app.add_api_route(route.path, rest.endpoint(route), methods=[route.method])

    @app.get("/healthz")
    async def alive() -> dict[str, str]:
        return {"status": "alive"}

    @app.get("/readyz")
    async def ready() -> dict[str, str]:
        await check_ready(runtime)
        return {"status": "ready"}

    @app.get("/openapi.json")
    async def openapi() -> Response:
        return Response(await asyncio.to_thread(lambda: json.dumps(document())), media_type="application/json")

    app.router.default = _serve_web_app
    packed = (*DEFAULT_EXCLUDED_CONTENT_TYPES, "application/octet-stream")
    app.add_middleware(GZipMiddleware, minimum_size=4096, compresslevel=5, exclude_content_types=packed)
    app.add_middleware(Front, door, https=runtime.settings.public_url.startswith("https:"))
    return app


async def _serve_web_app(scope: Scope, receive: Receive, send: Send) -> None:
    if scope["type"] != "http" or is_api(scope["path"]) or not APP_FOLDER.is_dir():
        raise HTTPException(404)
    await StaticFiles(directory=APP_FOLDER, html=True)(scope, receive, send)


async def _refuse(request: Request, error: Exception) -> Response:
    return explain(error).response()
