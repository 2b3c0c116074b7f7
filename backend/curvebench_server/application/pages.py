"""What a browser gets beside the API: the dashboard, the sign-in page, and protective headers."""

from pathlib import Path

from fastapi import APIRouter, Depends, FastAPI, Request
from fastapi.responses import FileResponse, PlainTextResponse
from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from curvebench_common.files.locations import bundled
from curvebench_server.errors import NotFound

DOCS_PATH = "/api/docs"
SIGN_IN_PATH = "/sign-in"

_POLICY = (
    "default-src 'self'; img-src 'self' data: blob:; font-src 'self' data:; "
    "style-src 'self' 'unsafe-inline'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
)


class ProtectiveHeaders:
    """No page may load from another host or be framed, and only two fixed ones run inline code."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                path, headers = scope["path"], MutableHeaders(scope=message)
                inline = " 'unsafe-inline'" if path in (DOCS_PATH, SIGN_IN_PATH) else ""
                headers["Content-Security-Policy"] = f"{_POLICY}; script-src 'self'{inline}"
                headers["X-Content-Type-Options"] = "nosniff"
                headers["Referrer-Policy"] = "same-origin"
                hashed = path.startswith("/assets/") and message["status"] == 200
                headers["Cache-Control"] = "max-age=31536000, immutable" if hashed else "no-cache"
            await send(message)

        await self.app(scope, receive, send_with_headers)


async def _outside_api(request: Request) -> None:
    if request.url.path.startswith("/api/"):
        raise NotFound(f"The API has no such route. {DOCS_PATH} lists them.")


def add_pages(app: FastAPI) -> None:
    @app.get(SIGN_IN_PATH, include_in_schema=False)
    def sign_in_page() -> FileResponse:
        return FileResponse(Path(__file__).with_name("sign_in.html"))

    dashboard = bundled("frontend/dist")
    if (dashboard / "index.html").is_file():
        router = APIRouter(dependencies=[Depends(_outside_api)])
        router.frontend("/", directory=dashboard, fallback="index.html")
        app.include_router(router)
        return

    @app.get("/", include_in_schema=False)
    def no_dashboard() -> PlainTextResponse:
        return PlainTextResponse(
            f"The dashboard is not built. Run `make setup`, and start again. See {DOCS_PATH}.", 503
        )
