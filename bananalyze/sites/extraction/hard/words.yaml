# The text of the pages that every whole site has, by language.
en:
  home: Welcome
  intro: Choose a section, or search everything that we list.
  search: Advanced search
  keywords: Keywords
  section: Section
  any: Any
  filters: Filters
  low: from
  high: to
  order: Sort by
  relevance: Relevance
  alphabet: A to Z
  rising: ascending
  falling: descending
  apply: Show results
  reset: Clear all
  found: "Results: {}"
  nothing: Nothing matches. You may like these instead.
  next: Next
  previous: Previous
  more: Show more
  sponsored: Sponsored
  spotlight: In the spotlight
  overview: At a glance
  recent: Recently viewed
  related: Others also looked at
  newsletter: Be the first to hear our news. Join 40,000 readers.
  decline: No, thanks
  chat: Questions? We are here from 9 to 5.
  notice: For help with this, please get in touch with our team. We answer within two working days.
de:
  home: Willkommen
  intro: Wählen Sie eine Kategorie, oder durchsuchen Sie das ganze Sortiment.
  search: Erweiterte Suche
  keywords: Suchbegriffe
  section: Kategorie
  any: Alle
  filters: Filter
  low: ab
  high: bis
  order: Sortierung
  relevance: Relevanz
  alphabet: A bis Z
  rising: aufsteigend
  falling: absteigend
  apply: Ergebnisse anzeigen
  reset: Zurücksetzen
  found: "Treffer: {}"
  nothing: Leider nichts gefunden. Vielleicht gefällt Ihnen das.
  next: Weiter
  previous: Zurück
  more: Mehr anzeigen
  sponsored: Anzeige
  spotlight: Im Rampenlicht
  overview: Auf einen Blick
  recent: Zuletzt angesehen
  related: Andere sahen sich auch an
  newsletter: Neuheiten zuerst erfahren, wie schon 40.000 Leser.
  decline: Nein, danke
  chat: Fragen? Wir sind von 9 bis 17 Uhr für Sie da.
  notice: Unser Team hilft Ihnen gern weiter und antwortet innerhalb von zwei Werktagen.
ja:
  home: ようこそ
  intro: エリアを選ぶか、すべての物件から検索してください。
  search: こだわり検索
  keywords: キーワード
  section: エリア
  any: 指定なし
  filters: 絞り込み
  low: 下限
  high: 上限
  order: 並び替え
  relevance: おすすめ順
  alphabet: 名前順
  rising: 昇順
  falling: 降順
  apply: この条件で検索
  reset: 条件をクリア
  found: "該当 {} 件"
  nothing: 該当する物件はありません。こちらはいかがですか。
  next: 次へ
  previous: 前へ
  more: もっと見る
  sponsored: 広告
  spotlight: 注目の物件
  overview: 物件まとめ
  recent: 最近見た物件
  related: この物件を見た人はこちらも見ています
  newsletter: 新着情報をメールでいち早くお届けします。
  decline: 今はしない
  chat: ご質問はお気軽にどうぞ。
  notice: 詳しくは担当者までお問い合わせください。二営業日以内にご連絡します。
ar:
  home: أهلًا بكم
  intro: اختر قسمًا أو ابحث في كل الفعاليات.
  search: بحث متقدم
  keywords: كلمات البحث
  section: القسم
  any: الكل
  filters: التصفية
  low: من
  high: إلى
  order: الترتيب
  relevance: الأكثر صلة
  alphabet: أبجديًا
  rising: تصاعديًا
  falling: تنازليًا
  apply: عرض النتائج
  reset: مسح الكل
  found: "عدد النتائج: {}"
  nothing: لا توجد نتائج مطابقة. قد تعجبك هذه الفعاليات.
  next: التالي
  previous: السابق
  more: عرض المزيد
  sponsored: إعلان
  spotlight: تحت الأضواء
  overview: نظرة عامة
  recent: شاهدتها مؤخرًا
  related: شاهد آخرون أيضًا
  newsletter: اشترك لتصلك أخبارنا أولًا بأول.
  decline: لا، شكرًا
  chat: هل لديك سؤال؟ نحن هنا لمساعدتك.
  notice: للمساعدة تواصل مع فريقنا، وسنرد خلال يومي عمل.
