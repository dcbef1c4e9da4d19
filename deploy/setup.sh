#!/bin/sh
# Writes the keys and settings that compose.yml mounts. A file that already exists is left as it is.
set -eu

fail() {
  echo "setup.sh: $1" >&2
  exit 2
}

[ $# -eq 2 ] || fail "usage: setup.sh HOST_NAME MODEL.gguf"
host=$1
case $host in '' | *[!A-Za-z0-9.-]*) fail "give the host's name alone, such as proofmark.example.com" ;; esac
[ -f "$2" ] || fail "there is no file $2"
model=$(realpath -- "$2")
case $model in *[\':]*) fail "the model's path may hold no quote or colon" ;; esac
GPU_GROUP=${GPU_GROUP:-$(stat -c %g /dev/kfd)} || fail "this machine has no ROCm driver"

cd "$(dirname "$0")"
# The folder keeps other users of this machine out. The files are read by several users inside the containers.
umask 022
mkdir -p private
chmod 700 private

secret() { openssl rand -hex 24; }
write() { if [ -e "$1" ]; then cat >/dev/null; else cat >"$1"; fi; }

secret | write private/postgres-password
secret | write private/bot-key
database="postgres://proofmark:$(cat private/postgres-password)@postgres/proofmark"

write .env <<END
MODEL_FILE='$model'
MODEL_NAME='$(basename "$model" .gguf)'
GPU_GROUP=$GPU_GROUP
END

write private/keys.json <<END
{
  "bot": "$(cat private/bot-key)",
  "developers": "$(secret)"
}
END

write private/config.json <<END
{
  "model": { "url": "http://gateway:8484" },
  "cache": { "redisUrl": "redis://redis", "databaseUrl": "$database", "maxMegabytes": 8192 }
}
END

write private/bot.env <<END
FORGE_TOKEN=
WEBHOOK_SECRET=$(secret)
PROOFMARK_ADMIN_KEY=$(secret)
PROOFMARK_API_KEY=$(cat private/bot-key)
DATABASE_URL=$database
REDIS_URL=redis://redis
END

sed "s/proofmark\.example\.com/$host/" bot.example.json | write private/bot.json

if [ ! -e private/tls.key ]; then
  openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 365 -subj /CN=Proofmark \
    -addext "subjectAltName=DNS:$host" -keyout private/tls.key -out private/tls.crt
fi
chmod 644 private/tls.key

echo "Name your forge and repositories in private/bot.json, and put the bot's token in private/bot.env."
echo "private/tls.crt and tls.key are self-signed unless you put your own there."
