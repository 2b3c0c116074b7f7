from datetime import datetime

from fastapi import APIRouter, Request, Response
from pydantic import BaseModel, SecretStr
from sqlalchemy import delete, select

from curvebench_common.wire import Label
from curvebench_server.auth import tokens
from curvebench_server.auth.access import (
    Admin,
    Caller,
    cookie_name,
    failed_sign_in,
    refuse_cross_site,
)
from curvebench_server.auth.models import BrowserSession, Role, Token
from curvebench_server.server import PathId, ThisServer
from curvebench_server.storage.base import now
from curvebench_server.web.rows import find_row, view_of

router = APIRouter(tags=["access"])


class Identity(BaseModel, from_attributes=True):
    name: str
    role: Role


class SignIn(BaseModel):
    token: SecretStr


class NewToken(BaseModel, extra="forbid"):
    name: Label
    role: Role


class TokenView(Identity):
    id: int
    created_at: datetime
    revoked_at: datetime | None


class IssuedToken(TokenView):
    secret: str


@router.get("/session")
def get_session(caller: Caller) -> Identity | None:
    """Who is calling, or null for a visitor."""
    return Identity.model_validate(caller) if caller else None


@router.post("/session")
def sign_in(body: SignIn, request: Request, response: Response, server: ThisServer) -> Identity:
    """Exchange a token for a cookie."""
    refuse_cross_site(request)
    with server.database.reading() as db:
        token = tokens.find_token(db, body.token.get_secret_value().strip())
    if token is None:
        raise failed_sign_in(request, "Use the newest sign-in link.")
    with server.database.writing() as db:
        secret = tokens.open_session(db, token)
    response.set_cookie(
        cookie_name(request),
        secret,
        max_age=int(tokens.SESSION_LIFETIME.total_seconds()),
        httponly=True,
        samesite="strict",
        secure=request.url.scheme == "https",
    )
    return Identity.model_validate(token)


@router.delete("/session", status_code=204)
def sign_out(request: Request, response: Response, server: ThisServer) -> None:
    refuse_cross_site(request)
    if secret := request.cookies.get(cookie_name(request)):
        with server.database.writing() as db:
            db.execute(delete(BrowserSession).filter_by(digest=tokens.digest(secret)))
    response.delete_cookie(cookie_name(request))


@router.get("/tokens")
def list_tokens(server: ThisServer, _: Admin) -> list[TokenView]:
    with server.database.reading() as db:
        return [TokenView.model_validate(t) for t in db.scalars(select(Token).order_by(Token.id))]


@router.post("/tokens", status_code=201)
def create_token(body: NewToken, server: ThisServer, _: Admin) -> IssuedToken:
    """The secret is shown this once."""
    with server.database.writing() as db:
        token, secret = tokens.issue_token(db, body.name, body.role)
    return view_of(IssuedToken, token, secret=secret)


@router.delete("/tokens/{token_id}", status_code=204)
def revoke_token(token_id: PathId, server: ThisServer, _: Admin) -> None:
    """This also ends the streams and browser sessions that were opened with it."""
    with server.database.writing() as db:
        token = find_row(db, Token, token_id)
        token.revoked_at = token.revoked_at or now()
