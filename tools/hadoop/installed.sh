# shellcheck shell=bash
# Finds an installed Hadoop, for bin/heddle. Each find_ function sets "found" to its jars, and
# "conf" to its configuration folder or to nothing.

# Adds the jars in some folders that a ResourceManager or a NodeManager loads, but for any Heddle
# that is installed there. The first argument is how deep to look.
add_jars() {
  local depth=$1 jar
  shift
  while IFS= read -r -d '' jar; do
    found+=("$jar")
  done < <(find -L "$@" -mindepth 1 -maxdepth "$depth" \
    \( -name tools -o -name client -o -name sources -o -name jdiff -o -name csi -o -name test \
       -o -path '*/timelineservice/lib' \) -prune -o -type f -name '*.jar' ! -name '*-tests.jar' \
    ! -name 'yarn-rm-plugin*' ! -name 'yarn-nm-interceptor*' ! -name 'yarn-am-allocator*' \
    -print0 2>/dev/null | sort -z)
}

# Prints the first of the named parts of Hadoop that has no jar.
first_missing() {
  local part
  for part in "$@"; do
    if [[ "${found[*]-}" != *hadoop-$part[-.]* ]]; then
      echo "$part"
      return
    fi
  done
}

# Takes the first of some folders that has a yarn-site.xml.
choose_conf() {
  local folder
  for folder in "$@"; do
    if [ -z "$conf" ] && [ -f "$folder/yarn-site.xml" ]; then
      conf=$folder
    fi
  done
}

# Prints the path of Hadoop's yarn command, if there is one. The one on the PATH may be Node's.
yarn_command() {
  local hadoop yarn
  hadoop=$(command -v hadoop || true)
  for yarn in ${HADOOP_HOME:+"$HADOOP_HOME/bin/yarn"} ${hadoop:+"${hadoop%/*}/yarn"}; do
    if [ -x "$yarn" ]; then
      echo "$yarn"
      return
    fi
  done
  yarn=$(command -v yarn || true)
  if [ -n "$yarn" ] && grep -qsi 'hadoop\|classpath' "$yarn"; then
    echo "$yarn"
  fi
}

find_by_command() {
  local printed entry entries
  printed=$("$1" classpath) || refuse "'$1 classpath' failed; name a Hadoop with --hadoop-home or --hadoop"
  IFS=: read -r -a entries <<<"${printed##*$'\n'}"
  for entry in ${entries[@]+"${entries[@]}"}; do
    case $entry in
      # The yarn command adds the timeline service only when it starts a ResourceManager.
      */\*) add_jars 1 "${entry%/\*}" "${entry%/\*}/timelineservice" ;;
      */yarn-rm-plugin* | */yarn-nm-interceptor* | */yarn-am-allocator* | *-tests.jar) ;;
      *.jar) [ ! -f "$entry" ] || found+=("$entry") ;;
      *) choose_conf "$entry" ;;
    esac
  done
}

# Takes any folder of Apache's or Bigtop's layout, or one that has all the jars somewhere below it.
find_in_folder() {
  local given folder
  given=$(cd "$1" && pwd)
  for folder in "$given" "$(cd "$1" && pwd -P)"; do
    while [ -n "$folder" ]; do
      if [ -d "$folder/share/hadoop/yarn" ]; then
        add_jars 9 "$folder/share/hadoop"
        choose_conf "${HADOOP_CONF_DIR:-}" "$folder/etc/hadoop"
        return
      fi
      case ${folder##*/} in
        hadoop | hadoop-hdfs | hadoop-yarn | hadoop-mapreduce) ! find_bigtop "${folder%/*}" || return 0 ;;
      esac
      [ "$folder" != "$given" ] || ! find_bigtop "$folder" || return 0
      folder=${folder%/*}
    done
  done
  add_jars 9 "$given"
  choose_conf "${HADOOP_CONF_DIR:-}" "$given/etc/hadoop"
}

# Fails unless the folder holds Bigtop's, as /usr/lib does.
find_bigtop() {
  [ -d "$1/hadoop" ] && [ -d "$1/hadoop-yarn" ] || return 1
  add_jars 9 "$1"/hadoop{,-hdfs,-yarn,-mapreduce}
  choose_conf "${HADOOP_CONF_DIR:-}" "$1/hadoop/etc/hadoop" "$1/../../etc/hadoop/conf"
}

# Links the jars into one folder, and prints it.
link_found() {
  local links jar
  links=$cache/installed-$(printf '%s\0' "${found[@]}" | cksum | cut -d' ' -f1)
  mkdir -p "$links"
  for jar in "${found[@]}"; do
    [ -e "$links/${jar##*/}" ] || ln -sf "$jar" "$links/"
  done
  (cd "$links" && pwd)
}
