# Keeps passwords out of ps, where every local user can read a process's arguments. If a flag holds
# one, the launcher starts again with (secret-N) in its place, and with the real word as line N of a
# file that only this process has open. The class HiddenSecrets puts them back. Launchers begin with:
#   source hide-secrets.bash [ARGUMENT ...]

restart_without_secrets() {
  local word prefix shown=() lines='' count=0 in_secret_flag='' descriptor=20
  shopt -s nocasematch
  for word; do
    prefix=''
    if [[ $word == --* ]]; then
      in_secret_flag=''
      if [[ $word =~ ^--([a-z-]*(pass|auth|secret)|user)([=[:space:]]|$) ]]; then in_secret_flag=yes; fi
      prefix=${word%%[=[:space:]]*}=
    fi
    # A placeholder that was copied from ps is left for the server to refuse.
    if [[ $in_secret_flag && $word= != "$prefix" && $word != "$prefix(secret-"*")" ]]; then
      shown+=("$prefix(secret-$((++count)))")
      word=${word//'\'/'\\'}
      lines+=${word//$'\n'/'\n'}$'\n'
    else
      shown+=("$word")
    fi
  done
  shopt -u nocasematch
  if ((count > 0)); then
    while [[ -e /dev/fd/$descriptor ]]; do ((++descriptor)); done
    eval "exec $descriptor<<<\"\$lines\""
    OLIVINE_SECRETS=/dev/fd/$descriptor exec "$BASH" "$0" "${shown[@]}"
  fi
}

if [[ -z ${OLIVINE_SECRETS:-} ]]; then restart_without_secrets "$@"; fi
