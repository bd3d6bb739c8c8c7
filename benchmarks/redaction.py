"""Secrets missed and false alarms raised, on model-written samples and on real transcripts.

    python benchmarks/redaction.py [FOLDER]

Transcripts have no labels, so for FOLDER this lists what was removed and the random-looking words that
stayed, masked, for a person to judge. It also plants the samples amid their text.
"""

import argparse
import random
import re
import string
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from memflush.message import Session
from memflush.redaction import find_secrets, redact
from memflush.redaction.values import is_digest, looks_generated
from memflush.transcripts.openclaw.jsonl import JsonlFile

# The values are drawn at run time, so that this file holds nothing that a scanner takes for a leak.
# «…» marks the secret. <A40> is 40 letters and digits; U is upper case, H hex, D digits, B Base64.
# <P> is a password as a person would make one up, and <W> a plain word.
SECRETS = r"""
my key is «sk-ant-api03-<A90>», can you test it?
try «sk-proj-<A48>» instead
用这个«sk-<H32>»就行
git clone https://«ghp_<A36>»@git.example/shop.git
«github_pat_<A22>_<A59>»
«glpat-<A20>» expires in May
the bot uses «xoxb-<D12>-<D12>-<A24>»
aws_access_key_id = «AKIA<U16>»
aws_secret_access_key = «<B40>»
https://maps.example/api?key=«AIza<A35>»&q=Hanoi
«sk_live_<A24>»
huggingface-cli login --token «hf_<A34>»
https://bots.example/bot«<D10>:AA<A33>»/getMe
session: «eyJ<A30>.eyJ<A60>.<A43>»
<PEM>\n«<B64>»\n«<B64>»\n«<B22>==»
{"private_key": "<PEM>\\n«<B64>»\\n«<B64>»"}
postgres://shop:«<P>»@db.internal:5432/orders
redis://:«<A16>»@cache:6379/0
mongodb+srv://admin:«<W>»@cluster0.example/test
curl -H "Authorization: Bearer «<A32>»" https://api.example/v1
curl -u deploy:«<P>» https://ci.example/job
curl -H 'X-Api-Key: «<H32>»' https://api.example
Authorization: Basic «<B26>==»
Cookie: theme=dark; sid=«<A32>»
mysql -u root -p«<P>» shop
sshpass -p '«<P>»' ssh pi@pantry
restic --password=«<P>» snapshots
PGPASSWORD=«<W>» psql -h db
export SERVICE_TOKEN=«<A24>»
export SERVICE_TOKEN="«<W>-<W>-<D4>»"
DB_PASS=«<P>»
SECRET_KEY_BASE=«<H64>»
$env:API_KEY = "«<H32>»"
ENV NPM_TOKEN «<A30>»
  password: «<P>»
  client_secret: «<H8>-<H4>-<H4>-<H4>-<H12>»
{"apiKey": "«<H40>»", "region": "eu"}
{\"botToken\":\"«<A30>»\"}
const password = '«<W>»';
<password>«<P>»</password>
Server=db;User Id=sa;Password=«<P>»;Encrypt=true
AccountKey=«<B86>==»;EndpointSuffix=core.example
https://app.example/callback?access_token=«<A40>»&state=1
CREATE USER shop WITH PASSWORD '«<P>»';
machine git.example login mai password «<P>»
PrivateKey = «<B43>=»
**Password:** `«<P>»`
the wifi password is «<P>»
The password for the staging database is «<P>», don't share it.
my password is «<W>»
I changed the root password to «<P>» yesterday
login is admin, pw «<P>»
use «<P>» as the password
«<P>» is the wifi password
here's the api key: «<H32>»
Here is the token for the deploy bot:\n«<A40>»
the door code is «<D6>»
my PIN is «<D4>»
the passphrase is «<W> <W> <W> <W>»
log in with admin / «<P>»
数据库密码是«<P>»，别告诉别人
wifi密码：«<D8>»
密钥是 «<A32>»
пароль от роутера «<P>»
Пароль: «<P>»
вот токен «<A32>»
mật khẩu wifi là «<P>» nhé
mat khau la «<D8>»
pass wifi là «<P>»
Password:\n«<P>»
the long token is «<A900>»
ssh pass is «<P>»
the safe combination is «<D6>»
"""
KNOWN_MISSES = r"""
the mail app password is «<W> <W>»
| db password | «<P>» |
echo "«<P>»" | sudo -S apt update
«<P>»
"""
HARMLESS = r"""
fixed in commit <H40>
the key commit is <H7>
session <H8>-<H4>-<H4>-<H4>-<H12> was reset
image@sha256:<H64>
"integrity": "sha512-<B86>=="
ssh-ed25519 AAAA<B64> mai@laptop
cache key: <H40>
idempotency_key=<H8>-<H4>-<H4>-<H4>-<H12>
toolu_01<A22>
https://docs.example/d/<A44>/edit
the key is in ~/.ssh/id_ed25519
private_key_path: /etc/ssl/private/shop2026.pem
PASSWORD_FILE=/run/secrets/db_password
The token is stored in GITHUB_TOKEN.
the password is in 1Password under shop-prod
Priya keeps the Stripe key in the team vault, under shop-prod.
export OPENAI_API_KEY=$OPENAI_KEY
apiKey: "${ANTHROPIC_API_KEY}"
token: ${{ secrets.DEPLOY_TOKEN }}
API_KEY=your-api-key-here
Authorization: Bearer <token>
postgres://user:password@localhost:5432/db
http://localhost:8080/users/@mai
git@git.example:shop/api.git
const token = await getToken(user);
password = request.form["password"]
password: string;
apiKey: options.apiKey,
max_tokens=4096
tokenizer: o200k_base
"totalTokens": 183420
sort_key = "created_at"
pip install sk-learn-compatible-estimators
mkdir -p build2/out && ssh -p 2222 pantry
the password is wrong
The password must be at least 12 characters.
passwords are hashed with argon2id
I forgot my password again
the password reset is on 2026-03-24
use bcrypt as the password hash
The token expires in 3600 seconds.
the secret is patience
all 188 tests pass on python3.11
the key decision is DEC-0054
pin numpy to 1.26.4
the boarding pass is for LH1234
密码忘了怎么办
密码长度至少8位
пароль хранится в KeePass
ключ от квартиры у соседки из 45-й
mật khẩu phải có ít nhất 8 ký tự
"""
# Each is the start of something that a finder looks for, to be repeated without ever being finished.
HOSTILE = [
    *("a", " ", "\n", "\\", '"', "A1", "sk-", "eyJ", "://a:", "curl ", "bearer  ", "cookie: a=b; "),
    *(
        "password ",
        "password:\n",
        'pass"',
        "key='a ",
        "key>",
        "key#",
        "密码",
        "пароль ",
        "login with a/",
        "<PEM>\n1 ",
    ),
]
_ALPHABETS = {
    "A": string.ascii_letters + string.digits,
    "B": string.ascii_letters + string.digits + "+/",
    "U": string.ascii_uppercase + "234567",
    "H": "0123456789abcdef",
    "D": string.digits,
}
_WORDS = ["walrus", "juniper", "comet", "saffron", "harbour", "pickle", "lantern", "tundra"]
DRAWS = 20


def templates(listed: str) -> list[str]:
    return listed.strip("\n").split("\n")


def draw(template: str, chance: random.Random) -> tuple[str, list[str]]:
    """A text of that form, and the secrets in it."""

    def value(slot: re.Match[str]) -> str:
        kind, length = slot.groups()
        if length:
            return "".join(chance.choices(_ALPHABETS[kind], k=int(length)))
        word = chance.choice(_WORDS)
        if kind == "W":
            return word
        return (
            f"{chance.choice([word, word.title()])}{chance.randrange(2_000)}{chance.choice(['', '!', '#x'])}"
        )

    text = re.sub(r"(?<!\\)\\n", "\n", template).replace("\\\\n", "\\n")
    text = re.sub(r"<([ABUHDPW])(\d*)>", value, text).replace(
        "<PEM>", "-----BEGIN {} KEY-----".format("PRIVATE")
    )
    return re.sub("[«»]", "", text), re.findall("«(.*?)»", text)


def leaks(text: str, secrets: list[str]) -> bool:
    """Whether any six characters in a row of a secret are left."""
    left = redact(text)
    return any(secret[at : at + 6] in left for secret in secrets for at in range(max(len(secret) - 5, 1)))


def report(title: str, wrong: list[str], total: int) -> None:
    print(f"{title}: {len(wrong)} of {total:,}")
    for text, count in Counter(wrong).most_common():
        print(f"{count:6}  {text}")


def measure_samples(chance: random.Random) -> None:
    secret, harmless = (templates(SECRETS) + templates(KNOWN_MISSES)) * DRAWS, templates(HARMLESS) * DRAWS
    report("Misses", [form for form in secret if leaks(*draw(form, chance))], len(secret))
    report("False alarms", [form for form in harmless if find_secrets(draw(form, chance)[0])], len(harmless))


def measure_growth(chance: random.Random) -> None:
    def seconds(unit: str, length: int) -> float:
        text = unit * (length // len(unit))
        started = time.process_time()
        redact(text)
        return time.process_time() - started

    units = [draw(unit, chance)[0] for unit in HOSTILE]
    for length in (10_000, 100_000):
        slowest, unit = max((seconds(unit, length), unit) for unit in units)
        print(f"Slowest hostile text of {length:,} characters: {slowest:.2f} s ({unit!r} repeated)")


def strings_in(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list):
        for part in value:
            yield from strings_in(part)
    elif isinstance(value, dict):
        # Signatures and images are never journalled.
        yield from strings_in([part for key, part in value.items() if not re.search("ignature|^data$", key)])


def texts_in(folder: Path) -> Iterator[str]:
    for path in sorted(folder.glob("*.jsonl*")):
        for line in JsonlFile(path, Session("")).lines({}):
            for message in filter(None, (record.get("message") for record in line.records)):
                yield from strings_in([message.get(part) for part in ("content", "command", "output")])


def masked(text: str, start: int, end: int) -> str:
    before = redact(text[:start])[-40:].rpartition("\n")[2].lstrip()
    return f"{before}{text[start : start + 3]}… ({end - start} characters)"


def measure_transcripts(folder: Path, chance: random.Random) -> None:
    texts = list(texts_in(folder))
    if not texts:
        raise SystemExit(f"{folder} holds no transcript.")
    started = time.process_time()
    found = [(text, span) for text in texts for span in find_secrets(text)]
    megabytes, seconds = sum(map(len, texts)) / 1e6, time.process_time() - started
    print(f"\n{folder}: {megabytes:.2f} million characters in {seconds:.2f} s")
    report("Removed, against texts read", [masked(text, *span) for text, span in found], len(texts))

    words = [word for text in texts for word in re.finditer(r"[A-Za-z0-9_+-]{24,}", redact(text))]
    odd = [word for word in words if looks_generated(word[0]) and not is_digest(word[0])]
    kept = [masked(word.string, *word.span()) for word in odd if not word[0].startswith(("toolu_", "call_"))]
    report("Long words that look random and stayed", kept, len(words))

    missed = []
    forms = templates(SECRETS) * DRAWS
    for form in forms:
        text, secrets = draw(form, chance)
        before, after = (chance.choice(texts)[:500] for _ in range(2))
        if leaks(f"{before}\n{text}\n{after}", secrets):
            missed.append(form)
    report("Misses of planted secrets", missed, len(forms))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", nargs="?", type=Path, help="a folder of JSONL transcripts")
    folder = parser.parse_args().folder
    measure_samples(random.Random(0))
    measure_growth(random.Random(0))
    if folder:
        measure_transcripts(folder, random.Random(1))
