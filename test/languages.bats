#!/usr/bin/env bats
# shellcheck disable=SC2016,SC1112  # texts hold literal backticks and apostrophes
load support/sandbox
load support/notes
load support/capture

# Each line is a project of its own: its memories, with a semicolon between them, and then queries.
store_each() {
  local number=0 text texts
  while IFS='|' read -r texts _; do
    number=$((number + 1))
    while read -r text; do
      printf '{"text": "%s", "project": "p%s"}\n' "$text" "$number"
    done < <(tr ';' '\n' <<<"$texts")
  done <<<"$1" | mem-store --quiet --jsonl -
}

# Usage: each_query CASES CHECK. CHECK gets the line's first memory, then the arguments for mem-recall.
each_query() {
  local number=0 fields query
  store_each "$1"
  while IFS='|' read -r -a fields; do
    number=$((number + 1))
    for query in "${fields[@]:1}"; do "$2" "${fields[0]%%;*}" "$query" --project "p$number"; done
  done <<<"$1"
}

finds_only() { assert_equal "$2: $(recalled "${@:2}")" "$2: $1"; }
finds_first() { assert_equal "$2: $(recalled "${@:2}" | head -n 1)" "$2: $1"; }
finds_nothing() { finds_only '' "${@:2}"; }
injects_only() { finds_only "$@" --inject; }
injects_nothing() { finds_only '' "${@:2}" --inject; }

@test "a word is found in another case, number or tense" {
  each_query 'Очистку корзины запускаем в пятницу;Счета выгружаем в PDF|очистка|корзина|пятницам|запускать
Копию базы храним неделю;Счета выгружаем в PDF|база|базой|копии
Рахунки надсилаємо щоп’ятниці;Склад працює вночі|рахунок|рахунків
Die Rechnungen werden freitags geprüft;Das Lager ist nachts zu|Rechnung|prüfen|Freitag
Las facturas se envían los viernes;El almacén cierra de noche|facturación|enviar
Les journaux sont supprimés le lundi;Le stock ferme la nuit|journal|supprimer
As configurações ficam no cofre;O estoque fecha à noite|configuração
Le fatture si spediscono di venerdì;Il magazzino chiude di notte|fattura|spedire
Koszyk czyścimy w piątek;Faktury wysyłamy jako PDF|koszyka|koszykach|piątku
Faturaları cuma günü gönderiyoruz;Depo gece kapanır|fatura|faturanın|faturalarımızdan|göndermek
Laskut lähetetään perjantaina;Varasto on kiinni yöllä|lasku|laskujen|perjantai
Τα τιμολόγια στέλνονται την Παρασκευή;Η αποθήκη κλείνει|τιμολόγιο|τιμολογίων
सेवाओं की सूचियाँ रात में बनती हैं;गोदाम बंद है|सेवा|सेवाएं|सूची
배포는 금요일에 합니다;창고를 닫았습니다|배포를|금요일
키는 금고에 있습니다;창고를 닫았습니다|키를
鍵は金庫に保管する;倉庫は夜に閉まる|鍵をください' finds_only
}

@test "attached articles, vowel marks and other spellings do not hide a word" {
  each_query 'نرسل الفواتير يوم الجمعة;المخزن مغلق ليلا|فواتير|بالفواتير|والفواتير|للفواتير|جمعه|الفَوَاتِير|الفواتـــير
خَادِمُ الإِنْتَاجِ في دبي;المخزن مغلق ليلا|الخادم|انتاج|خادمنا
החשבוניות נשלחות מהשרת;המחסן סגור בלילה|חשבונית|בחשבוניות|שרת|לשרת|השרתים|שֶׁרֶת
הַגִּבּוּי רץ בבוקר;המחסן סגור בלילה|גבוי|בוקר
फ़ाइलें दिल्ली में हैं;गोदाम बंद है|फाइल
Die Prüfung macht das Lagerteam;Der Export läuft nachts|Pruefung|Pruefungen|Prufung
Die Pruefung der Groesse macht das Team;Der Export läuft nachts|Prüfung|Größe
L’entrepôt ferme à midi;Les factures partent le lundi|entrepot|d’entrepôts' finds_only
}

@test "a compound is found by its first or last part, and finds its parts" {
  each_query 'Die Zahlungsschnittstelle wird freitags gewartet;Die Prüfung macht das Team|Schnittstelle|Schnittstellen|Zahlung|Wartung
Die Schnittstelle ist langsam;Die Prüfung macht das Team|Zahlungsschnittstelle
Die Datenbankmigrationen laufen nachts;Die Prüfung macht das Team|Migration|Migrationen
Die Testkonten und Logdateien sind weg;Die Prüfung macht das Team|Konto|Datei
Het klantenbestand staat in de kluis;Het magazijn is dicht|bestand
Kunddatabasen ligger på servern;Lagret är stängt|databas' finds_only
}

@test "words that only begin alike are not found, and English is matched as strictly as ever" {
  each_query 'Der Port ist offen und die Karte gesperrt|Porzellan|Karotte
Карта лежит в столе|карман|стог
The contract is in the safe|contrast|tract' finds_nothing
}

@test "a prompt about nothing injects nothing, even in a new store" {
  each_query 'Der Export ist nicht für Kunden sichtbar;Die Preise sind netto, das ist so gewollt;Das war der Plan|nein, das ist nicht schön|war das so?|ist der da
El informe no es para los clientes;Los precios son sin IVA, y eso es lo que queremos|no, eso no es lo que quiero|son los de antes
Это не для клиентов, а для нас;Цены без налога, так и было задумано|нет, это не так|а это для нас?
Ce rapport n’est pas pour les clients;Les prix sont nets, c’est ce que nous voulons|non, ce n’est pas ce que je veux
O relatório não é para os clientes;Os preços são sem imposto, e isso é o que queremos|não, isso não é o que eu quero
Il rapporto non è per i clienti;I prezzi sono netti, ed è quello che vogliamo|no, non è quello che voglio
Raport nie jest dla klientów;Ceny są netto i tak ma być|nie, to nie jest tak
Bu rapor müşteriler için değil;Fiyatlar net ve bu bir karar|hayır, bu onun için değil
هذا التقرير ليس من أجل العملاء;الأسعار في هذا الملف هي صافية|لا، هذا ليس هو|هل هذا في ذلك
הדוח הזה לא של הלקוחות;זה מה שאנחנו עושים עם המחירים|לא, זה לא מה שאני רוצה|ומה עם זה שאנחנו
यह रिपोर्ट ग्राहकों के लिए नहीं है;कीमतें कर के बिना हैं|नहीं, यह ठीक नहीं है
这个报告不是给客户的;我们的价格是不含税的|不，这个不是我们的|好的，继续
このレポートはお客様のためではありません;価格は税抜きにしてください|いいえ、それではありません|そうしてください
이 보고서는 고객을 위한 것이 아닙니다;가격은 그냥 세금 없이 합니다|아니요, 그냥 그것이 아닙니다
Ta zpráva není pro zákazníky;Ceny jsou bez daně, je to tak|ne, to není ono|je to tak?' injects_nothing
}

@test "a prompt with a subject gets its memory, however it is inflected" {
  each_query 'Die Rechnungen gehen freitags an die Buchhaltung;Das ist nicht für die Kunden|wann geht die Rechnung an die Buchhaltung?
Очистку корзины запускаем в пятницу;Это не для клиентов|когда у нас очистка корзин?
Las facturas se envían a contabilidad;Eso no es para los clientes|¿cuándo enviamos la factura?
Les factures partent à la comptabilité;Ce n’est pas pour les clients|quand la facture part-elle en comptabilité ?
Koszyk klienta czyścimy w piątek;To nie jest dla nas|co z koszykami klientów?
Faturaları muhasebeye gönderiyoruz;Bu bizim için değil|muhasebe faturayı ne zaman alıyor?
نرسل الفواتير إلى المحاسبة;هذا ليس من أجل العملاء|متى تصل فواتير للمحاسبة؟
החשבוניות נשלחות מהשרת;זה לא של הלקוחות|איפה החשבונית בשרת?
数据库的备份在上海;这个不是给客户的|数据库备份在哪里？
データベースのバックアップは東京にある;これはお客様のためではない|データベースのバックアップはどこですか
데이터베이스 백업은 서울에 있습니다;고객을 위한 것이 아닙니다|데이터베이스의 백업을 어디에 두나요?' injects_only
}

@test "what was typed above a paste counts in full, whatever its punctuation" {
  store '数据库的备份在上海'
  injects_only '数据库的备份在上海' $'出错了，数据库备份在哪里？\n  at main (a.js:1)\n  at run (b.js:2)'
}

@test "one word is not enough: a German noun is no name, nor are a word's pairs several words" {
  each_query 'Der Drucker steht im Keller|wo ist der Drucker?
数据库在上海|数据库呢？
データベースは東京にある|データベースはどこ' injects_nothing
  store 'Lanternfish 是日志系统'
  injects_only 'Lanternfish 是日志系统' '什么是Lanternfish？'
}

@test "a function word of another language is still a word in English, in code and as an acronym" {
  each_query 'The war file goes in bin;Die Preise sind netto|war|bin|where is the war?|wo ist das war?|was liegt in `bin`?
Workers die when the son process calls sin;Los precios son netos|why do workers die?|sin
Read the man page of os;Das Lager ist zu|man|os|man os
Die Lizenz ist MIT;Das Lager arbeitet mit der Kasse und mit uns|was ist MIT Lizenz?' finds_first
}

@test "in a language without a list, the short words that many memories hold count for nothing" {
  each_query 'Lasku ovat myös täällä;Hinnat ovat myös netto;Varastot ovat myös kiinni|ovat myös hyviä kyllä' injects_nothing
}

@test "history is searched by other forms too" {
  plain s.jsonl 'Очистку корзины запускаем в пятницу' 'Die Zahlungsschnittstelle wird nachts gewartet'
  mem-capture --quiet --extractor none s.jsonl
  assert_contains "$(mem-recall --history 'корзина')" 'запускаем'
  assert_contains "$(mem-recall --history 'Schnittstelle')" 'gewartet'
}

@test "a purge takes a word's other entries out of the index" {
  store 'Das Lager ist nachts zu'
  store 'Die Geheimprüfungsstelle ist im Keller'
  mem forget --purge "$ID" --quiet
  finds_nothing '' Stelle
  assert_equal "$(grep -rla 'prufungsstell' "$HOME/.cache")" ''
}

# Usage: captured CASES. Each line's first field is a session's only prompt; this prints what each gave.
captured() {
  local number=100 said
  while IFS='|' read -r said _; do
    number=$((number + 1))
    printf '{"role": "user", "content": "%s", "project": "p%s"}\n' "$said" "$number" >"s$number.jsonl"
  done <<<"$1"
  mem-capture --json s*.jsonl | json '"\n".join(one["text"] for one in sorted(j["memories"], key=lambda one: one["session"]))'
}

@test "a request to remember is captured in the major languages, before or after its statement" {
  cases='Bitte merk dir: Rechnungen laufen über den Dienst.|Rechnungen laufen über den Dienst.
Nein, merk dir bitte: wir nutzen pnpm|Wir nutzen pnpm
Merk dir, dass wir kein npm verwenden.|Merk dir, dass wir kein npm verwenden.
Staging läuft auf Port 8443. Merk dir das bitte.|Staging läuft auf Port 8443
Die Preise sind brutto, merk dir das, und jetzt repariere den Test|Die Preise sind brutto
Danke. Merk dir Folgendes:\nDie Preise sind netto.|Die Preise sind netto.
Kannst du dir merken, dass der Export nachts läuft?|Kannst du dir merken, dass der Export nachts läuft
Recuerda que las facturas salen los viernes. Ahora arregla el test.|Las facturas salen los viernes.
Por favor, recuerda esto: nunca usamos npm aquí|Nunca usamos npm aquí
Souviens-toi que les factures partent le lundi.|Les factures partent le lundi.
Retiens bien ceci : on ne déploie pas le vendredi|On ne déploie pas le vendredi
Lembre-se de que os preços são sem imposto.|Os preços são sem imposto.
Ricordati che le fatture partono il lunedì.|Le fatture partono il lunedì.
Onthoud: de prijzen zijn zonder btw|De prijzen zijn zonder btw
Zapamiętaj, że faktury wysyłamy w piątek.|Faktury wysyłamy w piątek.
Запомни, пожалуйста, что счета выгружаем в PDF.|Счета выгружаем в PDF.
В пятницу не деплоим, запомни это|В пятницу не деплоим
Şunu unutma: faturalar cuma günü gider.|Faturalar cuma günü gider.
Burada pnpm kullandığımızı unutma.|Burada pnpm kullandığımızı unutma.
تذكر أن الفواتير ترسل يوم الجمعة|الفواتير ترسل يوم الجمعة
תזכור שהחשבוניות נשלחות ביום שישי|תזכור שהחשבוניות נשלחות ביום שישי
याद रखना कि बिल शुक्रवार को जाते हैं।|बिल शुक्रवार को जाते हैं।
请记住：发票每周五发送。|发票每周五发送。
请记住我们不用npm|我们不用npm
価格は税抜きです。覚えておいてください。|価格は税抜きです
請求書は金曜日に送ることを覚えておいて|請求書は金曜日に送ることを覚えておいて
기억해 줘: 배포는 금요일에 하지 않아|배포는 금요일에 하지 않아
우리는 pnpm만 쓴다는 걸 기억해줘|우리는 pnpm만 쓴다는 걸 기억해줘'
  assert_equal "$(captured "$cases")" "$(cut -d '|' -f 2 <<<"$cases")"
}

@test "a reminder of a task, a question, a feature, a refusal or a pasted request is no request to remember" {
  assert_equal "$(captured 'Vergiss nicht, die Tests zu starten
Merk dir das nicht, es ist nur ein Versuch
Merk dir: heute ist der Server aus
Übersetze das:\nMerk dir: Rechnungen laufen über den Dienst.
Recuerda ejecutar los tests antes de terminar
¿Recuerdas que ayer falló el despliegue?
La app recuerda que el usuario ya entró
Ricorda di lanciare i test prima di finire
Помнишь, что мы вчера сломали сборку?
Запомни пароль в форме входа
Testleri çalıştırmayı unutma
记住密码的功能坏了，修一下
你还记住这个配置吗
この設定を覚えていますか
Merk dir das.
The husk, at least, is a word in English')" ''
}

@test "a liking that is to be remembered holds in every project, unless it names one" {
  captured 'Recuerda que prefiero las respuestas cortas
Merk dir: ich bevorzuge Tabs in diesem Projekt' >/dev/null
  assert_equal "$(mem list --all-projects --json | json '" ".join(sorted("{category}:{project}".format(**one) for one in j["results"]))')" \
    'preference:None preference:p102'
}

@test "an English prompt loads nothing for other languages, even in a store that has them" {
  store 'Die Rechnungen werden freitags geprüft'
  store 'Billing uses PostgreSQL'
  store 'Billing has a war file'
  py props/languages.py
}
