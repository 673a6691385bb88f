# shellcheck shell=bash
# Finds an installed Hadoop, for bin/heddle. Each find_ function sets "found" to its jars, in the
# order of its classpath, and "conf" to its configuration folder or to nothing.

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

# Prints the version of each hadoop-common jar, without a vendor's suffix.
found_versions() {
  printf '%s\n' ${found[@]+"${found[@]}"} |
    sed -En 's/.*hadoop-common-([0-9]+\.[0-9]+\.[0-9]+)[^/]*$/\1/p' | uniq
}

# Prints why a command cannot run on the jars that were found, or nothing if it can.
lack_for() {
  local part versions parts=(common yarn-server-resourcemanager yarn-server-nodemanager)
  [[ ! $1 =~ ^(selftest|demo|bench)$ ]] || parts+=(mapreduce-client-app)
  for part in "${parts[@]}"; do
    if [[ "${found[*]-}" != *hadoop-$part[-.]* ]]; then
      echo "has no hadoop-$part jar"
      return
    fi
  done
  versions=$(found_versions)
  # On a classpath the first counts, but a folder has no order.
  if [[ -n $installed && $versions == *$'\n'* ]]; then
    echo "holds several Hadoops: ${versions//$'\n'/, }"
  elif [[ $versions =~ ^([12]|3\.[0-2])\. ]]; then
    echo "has Hadoop ${versions%%$'\n'*}, which is too old for Heddle"
  fi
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

# Prints the path of Hadoop's yarn command, if there is one, trying the folder given first. Node has
# a command of that name too.
yarn_command() {
  local yarn
  while IFS= read -r yarn; do
    if [ -x "$yarn" ] && grep -qsi 'hadoop\|classpath' "$yarn"; then
      echo "$yarn"
      return
    fi
  done < <(printf '%s\n' ${1:+"$1/bin/yarn"} ${HADOOP_HOME:+"$HADOOP_HOME/bin/yarn"} && type -ap yarn)
}

# Prints the JAVA_HOME that a yarn command would give its daemons, or nothing.
java_home_of() {
  "$1" envvars 2>/dev/null | sed -n "s/^JAVA_HOME='\(.*\)'$/\1/p" || true
}

find_by_command() {
  local printed entry entries
  printed=$("$1" classpath) || origin+=" failed, and so"
  IFS=: read -r -a entries <<<"${printed##*$'\n'}"
  for entry in ${entries[@]+"${entries[@]}"}; do
    [[ $entry == /* ]] || entry=$PWD/$entry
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

# Links the jars below one folder, and prints it. Java reads a folder's jars in any order, so each
# folder that they come from gets a numbered one: of two versions of a library, the daemons' must win.
link_found() {
  local links scratch jar from= part=0
  links=$cache/linked-$(printf '%s\0' "${found[@]}" | cksum | cut -d' ' -f1)
  if [ ! -d "$links" ]; then
    scratch=$(mktemp -d "$cache/linking.XXXXXX") || exit
    for jar in "${found[@]}"; do
      if [ "${jar%/*}" != "$from" ]; then
        from=${jar%/*}
        part=$((part + 1))
        mkdir "$scratch/$part" || exit
      fi
      ln -sf "$jar" "$scratch/$part/" || exit
    done
    # The folder appears whole or not at all. Another run may have got there first.
    mv -T "$scratch" "$links" 2>/dev/null || rm -rf "$scratch"
  fi
  echo "$links"
}
