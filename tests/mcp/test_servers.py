import asyncio
import os
import signal
import subprocess
import sys
from contextlib import asynccontextmanager, contextmanager

import pytest
import trustme
from mcp.server.mcpserver import MCPServer
from mcp.types import CallToolResult, TextContent
from starlette.responses import HTMLResponse

from deskhand.app import App, mcp
from deskhand.app.storage import database
from deskhand.core.errors import (
    InvalidInputError,
    OutcomeUnknownError,
    SettingsError,
    UnavailableError,
)
from deskhand.core.people import local_operator
from deskhand.core.tool import ToolContext
from deskhand.settings import Settings
from deskhand.store.mcp_switches import ask_refresh
from support.loopback import free_port, serving, wait_until
from support.mcp_peers import Network, everything_command
from support.migrated import migrated_in


class Connected:
    def __init__(self, app):
        self.app = app
        self.servers = mcp.pool(app).servers

    @property
    def tools(self):
        return {tool.name: tool for tool in mcp.mcp_tools(self.app, ["*"])()}

    async def call(self, name, **arguments):
        tool = self.tools[name]
        return await tool.run(ToolContext(local_operator("desk")), tool.validate(arguments))


@asynccontextmanager
async def connected(home, servers, wait_for=None, **settings):
    values = {"servers": servers, "health_seconds": 600} | settings
    migrated_in(home)
    async with App(Settings(home=home, mcp=values)) as app:
        await mcp.pool(app).start()
        await mcp.pool(app).settled(wait_for or servers)
        yield Connected(app)


async def eventually(condition):
    await asyncio.to_thread(wait_until, condition)


async def test_the_official_example_server_works_over_stdio(tmp_path, monkeypatch):
    monkeypatch.setenv("SHARED_WITH_SERVER", "yes")
    monkeypatch.setenv("NOT_FOR_SERVER", "yes")
    server = {
        "command": everything_command(),
        "env": {"OWN_KEY": "k"},
        "inherit_env": ["SHARED_WITH_SERVER"],
    }
    async with connected(tmp_path, {"demo": server}) as desk:
        assert desk.servers["demo"].protocol < "2026"
        assert "5" in (await desk.call("demo__get-sum", a=2, b=3)).data
        assert "Left out: image" in (await desk.call("demo__get-tiny-image")).data
        environment = (await desk.call("demo__get-env")).data
        assert "OWN_KEY" in environment
        assert "SHARED_WITH_SERVER" in environment
        assert "NOT_FOR_SERVER" not in environment
        with pytest.raises(InvalidInputError, match="A: 'two' is not of type 'number'"):
            await desk.call("demo__get-sum", a="two", b=3)


@pytest.mark.skipif(sys.platform == "win32", reason="needs sh")
async def test_a_killed_program_is_started_again_and_ends_with_the_app(tmp_path):
    command = ["sh", "-c", 'echo $$ > pid; exec "$@"', "sh", *everything_command()]
    server = {"command": command, "read_only_tools": ["echo"]}
    async with connected(tmp_path, {"demo": server}) as desk:
        os.kill(int((tmp_path / "pid").read_text()), signal.SIGKILL)
        assert "again" in (await desk.call("demo__echo", message="again")).data
    with pytest.raises(ProcessLookupError):
        os.kill(int((tmp_path / "pid").read_text()), 0)


@contextmanager
def everything_over_http(folder):
    """The example server listens on every interface unless it is made not to."""
    only_loopback = folder / "loopback.cjs"
    only_loopback.write_text(
        'const {Server} = require("net"), listen = Server.prototype.listen;\n'
        "Server.prototype.listen = function (port, done) {\n"
        '  return listen.call(this, port, "127.0.0.1", done) };\n'
    )
    node, *arguments = everything_command("streamableHttp")
    port, children = free_port(), []

    def restart():
        stop()
        child = subprocess.Popen(
            [node, "--require", only_loopback, *arguments],
            env=os.environ | {"PORT": str(port)},
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
        )
        children.append(child)
        assert any(b"listening" in line for line in child.stderr)

    def stop():
        while children:
            children[0].kill()
            children.pop().communicate()

    try:
        restart()
        yield f"http://127.0.0.1:{port}/mcp", restart
    finally:
        stop()


async def test_a_restart_that_loses_the_session_costs_no_call(tmp_path):
    with everything_over_http(tmp_path) as (url, restart):
        async with connected(tmp_path, {"old": {"url": url, "read_only_tools": ["echo"]}}) as desk:
            restart()
            assert "read" in (await desk.call("old__echo", message="read")).data
            restart()
            assert "3" in (await desk.call("old__get-sum", a=1, b=2)).data


async def test_equal_names_on_two_servers_both_work(tmp_path):
    with Network("east").running() as east, Network("west").running() as west:
        async with connected(tmp_path, {"east": {"url": east}, "west": {"url": west}}) as desk:
            assert desk.servers["east"].protocol == "2026-07-28"
            for name in ("east", "west"):
                result = await desk.call(f"{name}__port_status", switch="a1")
                assert result.data == f"{name}: all ports of a1 are up"
            assert {t.name[:6] for t in mcp.mcp_tools(desk.app, ["west"])()} == {"west__"}
            with pytest.raises(SettingsError, match="no MCP server 'north'"):
                mcp.mcp_tools(desk.app, ["north"])


async def test_a_tool_changes_things_unless_the_operator_says_otherwise(tmp_path):
    with Network().running() as url:
        servers = {
            "plain": {"url": url},
            "trusted": {"url": url, "trust_read_only_marks": True},
            "listed": {"url": url, "read_only_tools": ["install"]},
        }
        async with connected(tmp_path, servers) as desk:
            reads = {name for name, tool in desk.tools.items() if not tool.changes}
    assert reads == {"trusted__port_status", "listed__install"}


async def test_structured_content_reaches_the_model_unless_the_text_repeats_it(tmp_path):
    server = MCPServer("ports", log_level="CRITICAL")

    @server.tool()
    def summed_up() -> CallToolResult:
        summary = TextContent(text="One port is down.")
        return CallToolResult(content=[summary], structured_content={"down": ["Gi0/7"]})

    @server.tool()
    def as_object() -> dict[str, str]:
        return {"down": "Gi0/7"}

    @server.tool()
    def as_list() -> list[str]:
        return ["Gi0/7", "Gi0/8"]

    with serving(server.streamable_http_app()) as url:
        async with connected(tmp_path, {"net": {"url": f"{url}/mcp"}}) as desk:
            results = {name: await desk.call(name) for name in desk.tools}
    assert [result.data.count("Gi0/7") for result in results.values()] == [1, 1, 1]
    assert results["net__summed_up"].data.startswith("One port is down.")
    assert "Gi0" not in results["net__summed_up"].text


async def test_a_large_result_is_cut_with_a_note(tmp_path):
    with Network().running() as url:
        async with connected(tmp_path, {"net": {"url": url}}) as desk:
            result = await desk.call(next(name for name in desk.tools if "logs_read" in name))
    assert len(result.data) < 8200
    assert result.data.endswith("first 8,000 of 160,000 characters.]")


async def test_bad_servers_cost_only_their_own_tools(tmp_path):
    garbage = "import sys\nfor line in sys.stdin: print('<html>', flush=True); break"
    with Network().running() as url, serving(HTMLResponse("<p>"), lifespan="off") as page:
        servers = {
            "good": {"url": url},
            "dead": {"url": f"http://127.0.0.1:{free_port()}/mcp"},
            "page": {"url": page},
            "garbage": {"command": [sys.executable, "-c", garbage]},
            "absent": {"command": [str(tmp_path / "no-such-program")]},
            "silent": {"command": [sys.executable, "-c", "import sys; sys.stdin.read()"]},
        }
        async with connected(tmp_path, servers, list(servers)[:-1], timeout_seconds=600) as desk:
            assert "are up" in (await desk.call("good__port_status", switch="a1")).data
            assert {name.split("__")[0] for name in desk.tools} == {"good"}
            assert desk.servers["silent"].status == "starting"
            assert mcp.unavailable(desk.app, ["*"]) == list(servers)[1:]
            assert desk.servers["dead"].health.problem == "it can't be reached"
            assert desk.servers["absent"].health.problem == "its command can't be run"


async def test_a_write_with_no_answer_is_unknown_and_never_sent_again(tmp_path):
    network, port = Network(), free_port()
    with network.running(port) as url:
        async with connected(tmp_path, {"net": {"url": url}}, timeout_seconds=3) as desk:
            with pytest.raises(OutcomeUnknownError, match="did not answer in time"):
                await desk.call("net__restart_port", switch="a1", hang=True)
            await desk.call("net__restart_port", switch="b2")
    assert network.restarts == ["a1", "b2"]


async def test_a_server_that_goes_and_returns_is_followed(tmp_path):
    network, port = Network(), free_port()
    servers = {"net": {"url": f"http://127.0.0.1:{port}/mcp"}}
    async with connected(tmp_path, servers, health_seconds=0.01) as desk:
        with network.running(port):
            await eventually(lambda: desk.tools)
            restart = desk.tools["net__restart_port"]
        with pytest.raises(UnavailableError):
            await restart.run(ToolContext(local_operator("desk")), {"switch": "a1"})
        await eventually(lambda: not desk.tools)
        with network.running(port):
            await eventually(lambda: desk.tools)
    assert network.restarts == []


async def test_tools_are_cached_until_a_notice_or_a_refresh(tmp_path):
    network = Network()
    with network.running() as url:
        async with connected(tmp_path, {"net": {"url": url}}, health_seconds=0.01) as desk:
            await eventually(lambda: "subscriptions/listen" in network.methods)
            await desk.call("net__install")
            await eventually(lambda: "net__ping_host" in desk.tools)

            network.methods.clear()
            await eventually(lambda: network.methods[-2:] == ["server/discover"] * 2)
            network.server.add_tool(lambda: "", name="unannounced")
            network.methods.clear()
            await eventually(lambda: network.methods.count("server/discover") >= 3)
            assert "net__unannounced" not in desk.tools

            await database(desk.app).write(ask_refresh, "net")
            await eventually(lambda: "net__unannounced" in desk.tools)


async def test_each_server_has_its_own_credentials_and_authority(tmp_path):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(tmp_path / "s")
    with Network(token="right").running(ssl_certfile=tmp_path / "s") as url:
        good = {"url": url, "ca_bundle": "ca.pem", "headers": {"Authorization": "Bearer right"}}
        servers = {
            "good": good,
            "untrusted": good | {"ca_bundle": None},
            "no-bundle": good | {"ca_bundle": "missing.pem"},
            "wrong": good | {"headers": {"Authorization": "Bearer wrong"}},
        }
        async with connected(tmp_path, servers) as desk:
            findings = {f.subject.split()[-1]: f for f in await mcp.findings(desk.app)}
    assert [name for name, finding in findings.items() if finding.ok] == ["good"]
    assert "certificate is not trusted" in findings["untrusted"].detail
    assert "missing.pem" in findings["no-bundle"].detail
    assert "refused the credentials" in findings["wrong"].detail
