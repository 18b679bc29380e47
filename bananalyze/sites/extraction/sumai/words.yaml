fields:
  url: url | Address of the room's own page.
  building: string | Name of the building, in Japanese as written, without the room number.
  address: string | The building's address (所在地), in Japanese as written.
  room: string | Room number in digits, without 号室.
  rent_yen: integer | Monthly rent (賃料) in yen, without the management fee. 8.5万円 is 85000.
  management_fee_yen: integer | Monthly management fee (管理費) in yen. Null where a dash is shown.
  layout: string | Floor plan (間取り) as written, such as "1LDK".
  area_m2: number | Floor area (専有面積) in square metres.
  year_built: integer | The year in which the building was completed.
  deposit_yen: integer | The deposit (敷金) in yen.
  equipment: array | Each item of the equipment (設備), in Japanese as written.
areas:
  aobadai: 青葉台
  sakuragaoka: 桜ヶ丘
  minatomachi: 港町
  tsukimino: 月見野
  wakaba: 若葉
  kawabata: 川端
  hibarigaoka: ひばりが丘
  shiomi: 汐見
prefixes: [メゾン, グランド, コーポ, パーク, サンライズ, リバーサイド, エスポワール]
names: [ひなた, 楓, 白鷺, こもれび, 弥生, 青空, 千鳥, 高砂]
layouts: [[1K, 20], [1DK, 28], [1LDK, 38], [2DK, 44], [2LDK, 55], [3LDK, 70]]
equipment: [バス・トイレ別, オートロック, 宅配ボックス, 室内洗濯機置場, エアコン, 追い焚き, 南向き, 駐輪場]
