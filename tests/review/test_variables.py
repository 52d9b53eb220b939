"""A check keeps the environment, less what holds a credential or leads to a socket."""

import pytest

from reviewtui.core.masking.variables import holds_credential, is_withheld

CREDENTIALS = """DEPLOY_TOKEN AWS_SECRET_ACCESS_KEY AWS_ACCESS_KEY_ID OPENAI_API_KEY PGPASSWORD
MYSQL_PWD DB_PASS GH_PAT SENTRY_DSN npm_config__authToken OP_SESSION_work SLACK_WEBHOOK_URL
SSHPASS DBPASS DJANGO_SECRETKEY MASTERKEY"""
DOORS = """SSH_AUTH_SOCK TMUX TMUX_PANE CMUX_SURFACE_ID DISPLAY DBUS_SESSION_BUS_ADDRESS DOCKER_HOST
VSCODE_GIT_IPC_HANDLE GIT_ASKPASS XDG_RUNTIME_DIR GIT_CONFIG_COUNT GIT_CONFIG_VALUE_0"""
HARMLESS = """PATH HOME PWD OLDPWD PYTHONPATH JAVA_HOME LANG CI GIT_AUTHOR_NAME KEYBOARD MONKEY
TOKENIZERS_PARALLELISM COMPASS NODE_OPTIONS XDG_SESSION_TYPE"""


@pytest.mark.parametrize("name", CREDENTIALS.split())
def test_a_name_shows_a_credential(name):
    assert holds_credential(name, "x") and is_withheld(name, "x")


@pytest.mark.parametrize(
    "value",
    [
        "postgres://shop:made-up@db.invalid/shop",
        "redis://:made-up@db.invalid",
        "Server=db;Password=made-up",
        "gh" + "p_" + "a1" * 18,
    ],
)
def test_a_value_shows_a_credential(value):
    assert holds_credential("ADDRESS", value)


@pytest.mark.parametrize("name", DOORS.split())
def test_what_leads_to_a_socket_or_a_pane_is_withheld(name):
    assert is_withheld(name, "x")


@pytest.mark.parametrize("name", HARMLESS.split())
@pytest.mark.parametrize("value", ["/usr/lib", "postgres://shop@localhost:5432/shop"])
def test_the_rest_is_kept(name, value):
    assert not is_withheld(name, value)
