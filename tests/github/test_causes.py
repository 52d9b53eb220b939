"""Why a request failed, and whose branch is checked out."""

import pytest

from reviewtui.core.github.gh import failure
from reviewtui.core.pulls.pull_request import Heading


@pytest.mark.parametrize(
    ("said", "code", "cause"),
    [
        ("GraphQL: API rate limit exceeded for user ID 1", "rate_limited", "rate limit"),
        ("HTTP 403: You have exceeded a secondary rate limit", "rate_limited", "rate limit"),
        ("GraphQL: Resource protected by organization SAML", "github_refused", "single sign-on"),
        ("HTTP 403: The IP address is not allowed", "github_refused", "gh auth status"),
        ("HTTP 502: Bad Gateway", "github_failed", "connection"),
    ],
)
def test_a_failure_is_named_by_its_cause(said, code, cause):
    assert failure(said).code == code and cause in failure(said).message


@pytest.mark.parametrize(
    ("name", "upstream", "remote", "is_it"),
    [
        ("main", "refs/heads/main", "git@example.com:acme/shop.git", False),
        ("main", "refs/heads/main", "git@example.com:lee/shop.git", False),
        ("main", "refs/heads/main", "git@example.com:Kim/shop.git", True),
        ("kim/main", "refs/heads/main", "https://example.com/kim/shop", True),
        ("kim/main", "refs/pull/7/head", "https://example.com/acme/shop", True),
    ],
)
def test_a_forks_branch_is_known_by_its_remote(name, upstream, remote, is_it):
    pull = Heading("https://example.com/acme/shop/pull/7", "", "OPEN", "main", "0" * 40, "kim")
    assert pull.is_branch(name, upstream, [remote]) == is_it
