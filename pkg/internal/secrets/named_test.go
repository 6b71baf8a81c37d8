package secrets

import (
	"strings"
	"testing"
)

// closeForms give a password so plainly that even a weak one is found.
var closeForms = []string{
	// Defaults and fallbacks.
	"DB_PASSWORD: ${DB_PASSWORD:-§}", `: "${DB_PASSWORD:=§}"`, "x=${DB_PASSWORD-§}", "password: ${DB:-§}",
	"spring.datasource.password=${DB_PASSWORD:§}", `@Value("${db.password:§}")`,
	"const password = process.env.DB_PASSWORD || '§'", `connect(env.DB_PASS ?? "§")`,
	`os.environ.get("DB_PASSWORD") or "§"`, `password = os.getenv("DB", "§")`, `$p = getenv('DB_PASSWORD') ?: '§';`,
	`os.getenv("DB_PASSWORD", default="§")`, `parser.add_argument("--password", type=str, default="§")`,
	`let password = env::var("DB").unwrap_or_else(|_| "§".to_string());`, `password: <%= ENV.fetch("DB") { "§" } %>`,
	`password: "{{ db_password | default('§') }}"`, `password: {{ .Values.db.password | default "§" }}`,
	"variable \"db_password\" {\n  type    = string\n  default = \"§\"\n}", "DB_PASSWORD ?= §",
	`password: SecretStr = Field(default="§")`, "password =\n  process.env.DB_PASSWORD ||\n  '§';",
	"password = os.getenv(\n    \"DB\", \"§\"\n)", "Password string `env:\"DB_PASSWORD\" envDefault:\"§\"`",
	"variable \"db_password\" {\n  description = \"The admin password\"\n  default = \"§\"\n}",
	"DBPassword:\n  Type: String\n  Default: §\n", `password = dev ? "§" : other`,

	// Types and wrappers.
	`password: str = "§"`, `const PASSWORD: &'static str = "§";`, `var password string = "§"`, `char password[] = "§";`,
	`public string Password { get; set; } = "§";`, `val password: String? = "§"`, `password: Optional[str] = "§"`,
	`DECLARE @password NVARCHAR(50) = N'§';`, `#define WIFI_PASSWORD "§"`, `password := []byte("§")`, `password = b"§"`,
	`password: Some("§".into()),`, `$password = ConvertTo-SecureString "§" -AsPlainText -Force`, `password <- "§"`,
	`$env:DB_PASSWORD = '§'`, `Map("password" -> "§")`, `password = """§"""`,

	`user, password = "admin", "§"`, `user, password := "admin", "§"`,

	// Arguments.
	`ds.setPassword("§");`, `user.set_password('§')`, `builder.password("§").build()`, `db.WithPassword("§")`,
	`props.put("password", "§");`, "    storePassword '§'\n", `args: ["--password", "§"]`, `Connect -Password "§"`,
	"create user a identified by '§';", "ALTER USER a IDENTIFIED WITH caching_sha2_password BY '§';",

	// Short names.
	"DB_PW=§", "auth: { user: 'ann', pass: '§' }", `dbPwd = "§"`, "Server=db;Uid=sa;PWD=§;", `psk="§"`,
	"host=db password=§ dbname=app", "Server=db;Password=§;User Id=sa", `password2 = "§"`,

	// Blocks and markup.
	"password: >-\n  §\n", "password: |\r\n  §\r\nport: 1", "password:\n  §\n", "password = \"\"\"\n§\n\"\"\"",
	"password = <<-EOT\n  §\nEOT", "String password =\n    \"§\";", "+password: |\n+  §\n", "password:\n  value: §\n",
	"<password><![CDATA[§]]></password>", "<key>Password</key>\n<string>§</string>",
	`<property name="hibernate.connection.password">§</property>`, "<name>db.password</name>\n<value>§</value>",
	"<setting name=\"Password\" serializeAs=\"String\">\n  <value>§</value>", "<td>Password</td><td>§</td>",
	`<password value="§"/>`, `<password encrypted="false">§</password>`, "echo 'root:§' | chpasswd",
	"ParameterKey=DBPassword,ParameterValue=§", `{"name": "DB_PASSWORD", "type": "PLAINTEXT", "value": "§"}`,

	// Tables.
	"user,password,role\nann,§,admin\nbob,§,guest\n", "user\tpassword\nann\t§",
	"\"user\";\"Passwort\"\n\"a;b\";\"§\"\n",
	"| User | Password |\n|---|---|\n| ann | `§` |\n| bob | see the vault |\n", "USER    PASSWORD\nann     §\n",
	" id | password\n----+---------\n  1 | §\n(1 row)",
	strings.Repeat("column,", 99) + "pwd\n" + strings.Repeat("1,", 99) + "§",
	"INSERT INTO users (made, name, password) VALUES\n  (now(), 'a, b', '§'),\n  (now(), 'c', '§');",
	"COPY users (id, password) FROM stdin;\n1\t§\n\\.\n",

	// Sentences.
	"Log in as ann with password §.", "The password for the staging database is §.", "Password (staging): §",
	"The password for the staging database is\n§ and it rotates.", "For staging, the password\nis §.",
	"Password for ann: §", "password → §", "パスワードは§です", "비밀번호는 §입니다", "Пароль — §", "密码：「§」",
}

// looseForms only put a password near its name, so it must look like one.
var looseForms = []string{
	"I changed the admin password to § yesterday.", "The password was reset to `§`", "Das Passwort lautet §.",
	"La contraseña de la base es §", "Le mot de passe admin : §", "Пароль от базы: §", "Вход с паролем §",
	"数据库密码已改成§了", "Use § as the admin password.", "§ is the password", "creds: ann / §", "## Password\n\n§\n",
	"Password:\n```\n§\n```", "- --password\n- §\n", "DB_PASSWORD_PROD=§", "SSHPASS=§ sshpass -e ssh h",
	`new NetworkCredential("ann", "§")`, `cy.get('#password').type('§')`, `if password == "§" {`,
	"key,value\ndb_password,§\n", `Optional.ofNullable(System.getenv("DB_PASSWORD")).orElse("§")`,
	`flag.String("password", "§", "for the database")`, `mapOf("password" to "§")`, "password: &db §",
	"if password == \"§\":\n", "admin pass: §",
	`env::var("DB_PASSWORD").unwrap_or("§".into())`, `ENV.fetch("DB_PASSWORD") { "§" }`,
}

func TestAPasswordIsFoundNearItsName(t *testing.T) {
	g := newGenerator()
	strong := []string{"Zq" + g.of(alnum, 14) + "7", "Winter" + "2031!", "Tr0ub4" + "dor&3x", "Grüße" + g.of(digits, 4)}
	for _, secret := range append(strong, "hunter"+"2") {
		for _, form := range closeForms {
			checkRedacted(t, form, secret, kindPassword)
		}
	}
	for _, secret := range strong {
		for _, form := range looseForms {
			checkRedacted(t, form, secret, kindPassword)
		}
		for _, form := range []string{`SetBasicAuth("ann", "§")`, `get(auth=("ann", "§"))`, `smtp.login(ann, "§")`} {
			checkRedacted(t, form, secret, kindLogin)
		}
	}
}

// TestMostGeneratedPasswordsStandOut gives the share that is found when a password is only near its name.
func TestMostGeneratedPasswordsStandOut(t *testing.T) {
	const tries = 2000
	g := newGenerator()
	for _, c := range []struct{ length, minPercent int }{{length: 10, minPercent: 85}, {length: 16, minPercent: 94}} {
		found := 0
		for range tries {
			found += len(Find("I changed the password to " + g.of(alnum, c.length) + " today."))
		}
		t.Logf("%d of %d with %d characters were found", found, tries, c.length)
		if found*100 < c.minPercent*tries {
			t.Errorf("that is less than %d%%", c.minPercent)
		}
	}
}

func TestAKeyIsFoundNearItsName(t *testing.T) {
	key := newGenerator().of(hex, 32)
	for form, kind := range map[string]string{
		`client.setApiKey("§")`:                        kindAPIKey,
		"name,api_key\nci,§\n":                         kindAPIKey,
		"secret = process.env.JWT_SECRET || '§'":       kindSecret,
		"TOKEN=${TOKEN:-§}":                            kindToken,
		`xhr.setHeader("Authorization", "Basic §")`:    kindAuthorization,
		`{"name":"sid","value":"§","httpOnly":true}`:   kindToken,
		"<token>§</token>":                             kindToken,
		"Cookie: remember_web=§; auth_tkt=§;theme=red": kindToken,
	} {
		checkRedacted(t, form, key, kind)
	}
}

func TestEveryWordForAPasswordIsALabel(t *testing.T) {
	secret := "Qx" + newGenerator().of(alnum, 12) + "7k"
	for word := range strings.SplitSeq(vocabulary[0].words, ",") {
		for _, label := range []string{word, strings.ToUpper(word)} {
			for _, form := range []string{label + ": §", "**" + label + "：** §", `"` + label + `" = "§"`} {
				checkRedacted(t, form, secret, kindPassword)
			}
		}
		if matches := Find(`"password": "` + word + `",`); len(matches) > 0 {
			t.Errorf("the label %s is taken for a password", word)
		}
	}
}

func TestAPasswordInAnyScript(t *testing.T) {
	for _, secret := range []string{"Größen" + "wahn", "солнышко" + "ясное", "ひみつの" + "あいことば", "καλη" + "μέρα"} {
		for _, form := range []string{"# Ключи\nDB_PASSWORD=§\n", `password = "§"`, `{"password": "§"}`, "mysql -p§"} {
			checkRedacted(t, form, secret, kindPassword)
		}
	}
	for _, secret := range []string{"Grüße-" + "kQzPwmNb", "пароль" + "123", "秘密花园" + "2031", "mañana" + "#Sol"} {
		for _, form := range []string{"password: §\n", "Пароль: §", "the password is §.", `"密码": "§"`} {
			checkRedacted(t, form, secret, kindPassword)
		}
	}
}

func TestAPasswordInAnAddress(t *testing.T) {
	random := "Zq" + newGenerator().of(alnum, 14) + "7"
	for _, odd := range []string{"", "/", "#", "?", "@", ":", "%2F", "\\", "<", "=", "ü", "@x/"} {
		for _, form := range []string{
			"postgres://app:§@db.example.invalid/app?by=a@b.c", "URL='amqp://app:§@queue:5672'",
			"DSN=app:§@tcp(db:3306)/app",
		} {
			checkRedacted(t, form, "a"+odd+random, kindURLPassword)
		}
	}
	for _, form := range []string{"sqlplus scott/§@db", "jdbc:oracle:thin:scott/§@//db:1521/x", "app:§@10.0.0.1:5432"} {
		checkRedacted(t, form, random, kindURLPassword)
	}
}

func TestWhatIsOnlyNearANameSurvives(t *testing.T) {
	g := newGenerator()
	id := g.of(alnum, 20)
	for _, text := range []string{
		// Notes.
		"The password reset bug was fixed in " + g.of(hex, 7) + ".", "Password hashing uses PBKDF2WithHmacSHA256 now",
		"The password check is in auth2.go, see TestLogin2FA", "Send the password to ann2@example.org",
		"The password hash is " + id, "The password is wrong. Request " + id + " shows it", "All tests pass on " + id,
		"Password reset fails on python3 and Windows11", "the password form, PR#1234", "--- PASS: TestP256r1Key (0.1s)",
		"Passwort: mindestens 8 Zeichen", "Пароль: обязателен", "Пароль: 8-значный", "密码：至少8位字符", "密码：使用SHA256加密",
		"パスワードは8文字以上です", "密码错误：error42", "Contraseña: obligatoria", "Mot de passe : à définir",

		"The password is `HttpSecurity#httpBasic`'s job", "DB_PASSWORD=a1b2c",

		"The password prompt is in `src/Login2FA.tsx`.", "The password form is `src/OAuth2Login.tsx:42`.",
		"Tests that pass: `TestLoginV2`.", "Next pass: i18n-keys.", "Password login for Office365 is off.",
		"The password is required!!", "| Version | Password |\n|---|---|\n| v1 | MD5+salt |",

		// Code around a name.
		`'password' => ['required', 'min:8', 'max:255'],`, `byte[] password = s.getBytes("ISO-8859-1");`,
		`password = new String(bytes, "UTF-16LE");`, `password = keyring.get_password("myapp2", username)`,
		`{label:"Service credentials JSON",required:!0,help:["Create one"]}`, `"generate-password": "^1.7.1"`,

		// The values of other names.
		`{password: pw, nonce: "` + id + `"}`, "password=*** request=" + id, "PASSWORD=\nPORT=123456\n",
		"password_hash: " + id,
		"password:\nhost: db1234\n", "<password></password>\n<port>123456</port>", `password = load(salt="` + id + `")`,
		"- name: DB_PASSWORD\n  valueFrom: x\n- name: HOST\n  value: db1234\n", "| Password | x |\n\n| Host | db1234 |",
		"WHERE password IS NULL AND name = 'alice1'", "f(\n  user, password,\n  host, port1234,\n)",

		// Lookups, prompts and labels.
		`password = config.get("database")`, `password = getpass("Enter it: ")`, `getPassword("user1234")`,
		`password = request.form["new_password"]`, `password = data.decode("latin1")`, `pass = "forward"`,
		"password: |\n  ${PW}\n", "Password,Kennwort\nPayment,Zahlung\n", `<string name="password">Wymagane</string>`,
		"\"name\": \"Имя\",\n\"password\": \"Обязательно\"", `"password": "パスワードを入力"`, "DB_PASSWORD=在这里填写你的密码",
		"\"Password\": \"Password\",\n\"Team\": \"Pending Team Invitations\"", `secret = key(bytes, "HmacSHA256")`,
		"password: ${DB_PASSWORD:-}", "password: ${DB_PASSWORD:-changeme}",

		// Rules for a password.
		`passwordRegex = "^(?=.*[A-Z])(?=.*\d).{8,}$"`, `PASSWORD_CHARS = "` + alnum + `!@#"`,

		// Addresses.
		"http://localhost:3000/@vite/client", "http://localhost:PORT/@fs/a1", "user:password@tcp(db)/app",
		"mailto:ann2@example.org", "uses: actions/setup-go2@v5", "https://host/a:b1@c",
	} {
		if got, _ := Redact(text); got != text {
			t.Errorf("%q became %q", text, got)
		}
	}
}
