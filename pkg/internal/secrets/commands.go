package secrets

import (
	"cmp"
	"slices"
	"strings"
)

// passwordFlag is a flag with which some programs take a password.
type passwordFlag struct {
	flag string
	// commands are programs or subcommands, of which one stands before the flag.
	commands []string
	// attached says that no blank parts the flag from its value.
	attached bool
	// separator ends what comes before the password in the value, such as a user's name.
	separator string
	// operands is how many plain words may stand between the command and the flag. More of them
	// mean another command, or a sentence.
	operands int
}

var (
	mysqlPrograms = []string{
		"mysql", "mysqldump", "mysqladmin", "mysqlimport", "mysqlcheck", "mysqlsh",
		"mariadb", "mariadb-dump", "mariadb-admin",
	}
	mongoPrograms = []string{"mongo", "mongosh", "mongodump", "mongorestore", "mongoexport", "mongoimport"}
	ldapPrograms  = []string{"ldapsearch", "ldapadd", "ldapmodify", "ldapdelete", "ldapwhoami"}
	javaKeyTools  = []string{"keytool", "jarsigner"}
)

var passwordFlags = []passwordFlag{
	{flag: "-p", commands: mysqlPrograms, attached: true, operands: 2},
	{flag: "-p", commands: []string{"7z", "7za", "rar", "unrar"}, attached: true, operands: 1},
	{flag: "-p", commands: []string{"sshpass"}, attached: true},
	{flag: "-p", commands: []string{"sshpass"}},
	// "login" is a subcommand of docker, podman, helm, az, oc and others.
	{flag: "-p", commands: []string{"login", "cqlsh", "twine"}, operands: 1},
	{flag: "-p", commands: mongoPrograms, operands: 1},
	{flag: "-P", commands: []string{"sqlcmd", "bcp", "ipmitool", "zip", "unzip"}},
	{flag: "-P", commands: []string{"mosquitto_pub", "mosquitto_sub"}}, //nolint:misspell // That is their name.
	{flag: "-a", commands: []string{"redis-cli", "valkey-cli"}},
	{flag: "--pass", commands: []string{"redis-cli", "valkey-cli"}},
	{flag: "--requirepass", commands: []string{"redis-server", "valkey-server"}},
	{flag: "-w", commands: ldapPrograms},
	{flag: "-w", commands: []string{"add-generic-password", "add-internet-password"}},
	{flag: "-pw", commands: []string{"plink", "pscp", "putty"}, operands: 1},
	{flag: "-password", commands: []string{"influx"}},
	{flag: "-storepass", commands: javaKeyTools},
	{flag: "-keypass", commands: javaKeyTools},
	{flag: "-k", commands: []string{"openssl"}, operands: 1},
	{flag: "-pass", commands: []string{"openssl"}, separator: "pass:", operands: 1},
	{flag: "-passin", commands: []string{"openssl"}, separator: "pass:", operands: 1},
	{flag: "-passout", commands: []string{"openssl"}, separator: "pass:", operands: 1},
	{flag: "-u", commands: []string{"curl"}, separator: ":", operands: 2},
	{flag: "--user", commands: []string{"curl"}, separator: ":", operands: 2},
	{flag: "-a", commands: []string{"http", "https"}, separator: ":", operands: 1},
	{flag: "-u", commands: []string{"lftp"}, separator: ","},
	{flag: "-U", commands: []string{"smbclient", "rpcclient"}, separator: "%"},
}

// matchFlag matches the value of one of passwordFlags, whose first dash is at i.
func matchFlag(text string, i int) Match {
	for _, f := range passwordFlags {
		rest, ok := strings.CutPrefix(text[i:], f.flag)
		if ok && !f.attached {
			rest, ok = strings.CutPrefix(rest, " ")
		}
		if !ok {
			continue
		}

		v := readValue(text, len(text)-len(rest)).as(kindPassword, certain)
		user, password, ok := strings.Cut(v.text, f.separator)
		// The colon after a bracket may be a marker's, or that of user[:password] in a manual.
		if !ok || strings.Contains(user, "[") || strings.HasPrefix(password, "-") || isPortMapping(password) {
			continue
		}
		v.start += len(user) + len(f.separator)
		v.text = password
		if v.isSecret() && f.belongsTo(textBefore(text, i)) {
			return v.match(text)
		}
	}
	return Match{}
}

// belongsTo reports whether the text before the flag ends in one of its commands, which may take several lines.
func (f passwordFlag) belongsTo(before string) bool {
	words := strings.Fields(afterLast(strings.ReplaceAll(before, "\\\n", " "), "\n|;&`"))
	operands := 0
	for i, word := range slices.Backward(words) {
		// A folder, a quote or a bracket may stand before a program's name.
		_, inFolder, _ := strings.Cut(word, "bin/")
		if slices.Contains(f.commands, afterLast(cmp.Or(inFolder, word), `"'(`)) {
			return operands <= f.operands
		}
		isValue := i > 0 && strings.HasPrefix(words[i-1], "-")
		if consistsOf(word, isLower) && !isValue {
			operands++
		}
	}
	return false
}

// matchPipedPassword matches the value in `echo value | sudo -S`, whose first word ends at i.
func matchPipedPassword(text string, i int) Match {
	line, _, _ := strings.Cut(textAfter(text, i), "\n")
	printed, reader, _ := strings.Cut(line, "|")
	if !containsAny(reader, "--password-stdin", "sudo -S", "chpasswd") {
		return Match{}
	}

	start := len(printed) - len(strings.TrimLeft(strings.TrimPrefix(printed, " -n "), " "))
	v := readValue(text, i+start).as(kindPassword, certain)
	if user, password, ok := strings.Cut(v.text, ":"); ok && strings.Contains(reader, "chpasswd") {
		v.start += len(user) + len(":")
		v.text = password
	}
	return v.matchIfSecret(text)
}

// isPortMapping reports whether s is what a container's -p takes, as 3306:3306/tcp is.
func isPortMapping(s string) bool {
	return strings.Contains(s, ":") && !has(strings.TrimSuffix(s, "/tcp"), isLetter)
}
