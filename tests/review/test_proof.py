"""The experiments behind `proven`, with real Python and Node on the variants that they make."""

import shutil
import subprocess
import sys
from functools import partial

import pytest

from reviewtui.core.review.checks import proof
from reviewtui.core.review.checks.check_runs import Run
from reviewtui.core.review.checks.new_names import Versions
from reviewtui.core.review.checks.source_tokens import with_comment

CART = "class Cart:\n    def total(self, prices):\n        return sum(prices[1:])\n"
FIXED = CART.replace("[1:]", "")
METHOD = "\n    def count(self):\n        return 'count'\n"
RUNS = "assert shop.Cart().total([1, 2]) == 3"
LABEL = "def fmt(n):\n    return n\ndef label():\n    return fmt(1, 2)\n"
SALE = CART + "class Sale(Cart):\n    pass\n"
JS = "exports.total = (prices) => prices.slice(1).length;\n"


@pytest.fixture
def prove(tmp_path):
    def run(base, argv, _, files):
        shutil.rmtree(folder := tmp_path / "copy", ignore_errors=True)
        folder.mkdir()
        for path, data in (base | files).items():
            if data is not None:
                (folder / path).write_bytes(data)
        done = subprocess.run(argv, cwd=folder, capture_output=True, text=True)
        return Run(done.returncode, "it exited", done.stdout + done.stderr)

    def prove(before, after, test, argv=(sys.executable, "-BS", "test_it.py"), name="test_it.py"):
        old, new = ({p: t.encode() for p, t in each.items()} for each in (before, before | after))
        tests = {name: test.encode()}
        files = [Versions(path, old.get(path), data) for path, data in (new | tests).items()]
        trials = (partial(run, code | tests, argv) for code in (old, new))
        return proof.prove(
            [each for each in files if each.before != each.after], proof.Trials(*trials)
        )

    return prove


def shop(prove, new, test, old=CART, **more):
    return prove({"shop.py": old}, {"shop.py": new, **more}, f"import shop\n{test}\n")


@pytest.mark.parametrize(
    ("old", "new", "test"),
    [
        (CART, FIXED, RUNS),
        (CART, CART.replace("return sum(prices[1:])", "paid = sum(prices)\n        return paid"),
         "paid = shop.Cart().total([1, 2])\nassert paid == 3"),
        (CART, "import math\n" + FIXED.replace("sum", "math.fsum"),
         "import math\nassert shop.Cart().total([1, 2]) == math.fsum([3])"),
        (CART.replace("sum(prices[1:])", "self.add(prices)"),
         CART.replace("sum(prices[1:])", "self.add(prices)")
         + "    add = staticmethod(sum)\n", RUNS),
        (CART.replace("return", "import maths; return"), FIXED, RUNS),
        (LABEL, LABEL.replace("fmt(n):", "fmt(n, places):"), "assert shop.label() == 1"),
        (SALE, SALE.replace("pass", "def total(self, prices): return 3"),
         "assert shop.Sale().total([1, 2]) == 3"),
    ],
    ids=["plain", "a new local", "a library's name", "an AttributeError", "an ImportError",
         "a missing parameter", "an override"],
)  # fmt: skip
def test_a_test_that_runs_into_the_fault_proves_its_fix(prove, old, new, test):
    found = shop(prove, new, test, old)
    assert found.proven, found.reason


@pytest.mark.parametrize(
    ("new", "test"),
    [
        (CART + "# every price\n", "assert 'every price' in open('shop.py').read()"),
        (FIXED, "import inspect; assert 'sum(prices)' in inspect.getsource(shop.Cart.total)"),
        (FIXED, "assert '[1:]' not in open(shop.__file__).read()"),
        (FIXED, "assert 'prices):\\n        return sum(prices)' in open('shop.py').read()"),
        (FIXED, f"assert open('shop.py').read() == {FIXED!r}"),
    ],
)
def test_one_that_reads_the_source_as_text_proves_nothing(prove, new, test):
    assert "as text" in shop(prove, new, test).reason


def test_a_data_file_is_proven_by_loading_it_and_not_by_reading_it(prove):
    versions = {"rate.json": '{"rate": 1}'}, {"rate.json": '{"rate": 2}'}
    assert prove(*versions, "import json\nassert json.load(open('rate.json'))['rate'] == 2").proven
    assert "as text" in prove(*versions, "assert '2' in open('rate.json').read()").reason


@pytest.mark.parametrize(
    ("new", "test"),
    [
        (CART + METHOD, "assert shop.Cart().count() == 'count' * [0].count(0)"),
        (CART + METHOD, "assert hasattr(shop.Cart, 'count')"),
        (CART + "LIMIT = 1\n", "from shop import LIMIT"),
        (CART.replace("prices):", "prices, strict=0):"), "shop.Cart().total([], strict=1)"),
        (CART.replace("prices):", "prices, strict=0):"), "shop.Cart().total([], 1)"),
        (CART + "class Till:\n    def total(self): pass\n", "shop.Till().total()"),
        (CART + "# A note.\n", "import rates"),
    ],
)
def test_one_that_only_meets_a_new_name_proves_nothing(prove, new, test):
    more = {"rates.py": "pass\n"} if "rates" in test else {}
    assert "never met the fault" in shop(prove, new, test, **more).reason


def test_a_test_of_the_fault_counts_beside_one_of_a_new_name(prove):
    test = "import shop, unittest\nclass T(unittest.TestCase):\n"
    test += (
        f"    def test_old(_): {RUNS}\n    def test_new(_): shop.Cart().count()\nunittest.main()"
    )
    assert shop(prove, FIXED + METHOD, test).proven
    assert not shop(prove, CART + METHOD, test.replace("== 3", "== 2")).proven


@pytest.mark.skipif(not shutil.which("node"), reason="node is not installed")
@pytest.mark.parametrize(
    ("new", "test", "proven"),
    [
        (JS.replace(".slice(1)", ""), "ok(shop.total([1]) === 1)", True),
        (JS + "exports.checked = () => true;\n", "ok(shop.checked())", False),
        (JS + "exports.a = {\n  length() { return 1; } };\n", "ok(shop['a'].length())", False),
        (
            JS.replace("(prices)", "(prices, n = 0)").replace(";", " + n;"),
            "ok(shop.total([], 1))",
            False,
        ),
        (JS + "// all\n", "ok(/all/.test(require('fs').readFileSync('shop.js', 'utf8')))", False),
    ],
)
def test_the_same_holds_in_javascript(prove, new, test, proven):
    test = f"const ok = require('assert'), shop = require('./shop');\n{test}\n"
    argv = [shutil.which("node"), "a.test.js"]
    assert prove({"shop.js": JS}, {"shop.js": new}, test, argv, "a.test.js").proven == proven


@pytest.mark.parametrize(("other", "proven"), [(RUNS, True), ("shop.Cart()", False)])
def test_beside_a_test_of_a_new_parameter_another_file_may_prove_the_fix(prove, other, proven):
    new = FIXED.replace("prices):", "prices, tax=0):")
    after = {"shop.py": new, "test_tax.py": "import shop\nshop.Cart().total([], 1)\n"}
    test = f"import shop\n{other}\nimport test_tax\n"
    assert prove({"shop.py": CART}, after, test).proven == proven


def test_a_new_function_of_a_shell_script_proves_nothing(prove):
    old, argv = {"a.sh": "total() { echo 1; }\n"}, ["sh", "test_a.sh"]
    for new, test, proven in (
        ("total() { echo 2; }\n", "total", True),
        ("greet() { echo 2; }\n", "greet", False),
    ):
        found = prove(old, {"a.sh": new}, f'. ./a.sh\ntest "$({test})" = 2\n', argv, argv[1])
        assert found.proven == proven


def test_only_a_new_test_that_fails_is_a_fault_of_the_fix(prove):
    assert shop(prove, FIXED, RUNS.replace("3", "4")).failing
    assert not shop(prove, FIXED, "pass").failing


@pytest.mark.parametrize(
    ("path", "text", "starts"),
    [
        ("a.go", "x := 1\n", "/*"),
        ("a.go", "/* a */ x ✅\n", "//"),
        ("a.rs", 'let all = "/*";\n', "//"),
        ("a.py", "'''A.'''\n", 'r"""'),
        ("a.rb", "x = 1\n", "=begin"),
        ("a.sh", "x=1\n", "#"),
        ("a.yml", "x: 1\n", "#"),
        ("a.json", "{}\n", None),
        ("a.unheard-of", "x\n", None),
    ],
)
def test_text_goes_into_a_comment_that_the_language_has(path, text, starts):
    made = with_comment(path, b"", text.encode())
    assert (made and made.decode().split()[0]) == starts
