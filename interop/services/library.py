"""A gRPC service in the style of Google's APIs, with rich statuses."""

from concurrent.futures import ThreadPoolExecutor
from typing import NoReturn

import grpc
from google.protobuf.message import Message
from google.rpc import code_pb2, status_pb2
from google.rpc import error_details_pb2 as details
from grpc_status import rpc_status

protos, services = grpc.protos_and_services("library.proto")

BOOKS = {f"books/{n}": protos.Book(name=f"books/{n}", title=f"Volume {n}", on_loan=True) for n in (1, 2)}


def fail(context: grpc.ServicerContext, code: int, message: str, *facts: Message) -> NoReturn:
    status = status_pb2.Status(code=code, message=message)
    for fact in facts:
        status.details.add().Pack(fact)
    context.abort_with_status(rpc_status.to_status(status))


def find(name: str, context: grpc.ServicerContext) -> Message:
    match name:
        case "books/locked":
            fail(context, code_pb2.PERMISSION_DENIED, "row policy readers_only refused")
        case "books/offsite":
            retry, debug = details.RetryInfo(retry_delay={"seconds": 30}), details.DebugInfo(detail="vault-7")
            fail(context, code_pb2.UNAVAILABLE, "vault-7 is down", details.ErrorInfo(reason="CLOSED"), retry, debug)
        case "books/torn":
            raise RuntimeError("vault-7 is corrupt")
    if name not in BOOKS:
        reason = details.ErrorInfo(reason="NO_SUCH_BOOK", domain="library")
        fail(context, code_pb2.NOT_FOUND, "There is no such book.", reason)
    return BOOKS[name]


class Library(services.LibraryServicer):
    def GetBook(self, request: Message, context: grpc.ServicerContext) -> Message:
        return find(request.name, context)

    def BatchGetBooks(self, request: Message, context: grpc.ServicerContext) -> Message:
        return protos.BatchGetBooksResponse(books=[find(name, context) for name in request.names])

    def UpdateBook(self, request: Message, context: grpc.ServicerContext) -> Message:
        if request.book.page_count < 0:
            violation = {"field": "book.page_count", "description": "must not be negative"}
            fail(context, code_pb2.INVALID_ARGUMENT, "Bad book.", details.BadRequest(field_violations=[violation]))
        book = find(request.book.name, context)
        request.update_mask.MergeMessage(request.book, book)
        return book


server = grpc.server(ThreadPoolExecutor(4))
services.add_LibraryServicer_to_server(Library(), server)
port = server.add_insecure_port("127.0.0.1:0")
server.start()
print(f"listening, address 127.0.0.1:{port}", flush=True)
server.wait_for_termination()
