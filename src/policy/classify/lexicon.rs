//! The words of consequential controls in en, de, fr, es, pt, it, nl, pl, ru, uk, tr, sv, da, cs, id, vi, ja, zh, ko, ar and hi.
//!
//! Phrases are divided by `|`. A mark says where a phrase stands in a clause: `=` it is the whole clause, `>` it
//! begins or ends it (languages that put the verb last), `~` anywhere; with no mark it begins it. Case and accents
//! do not count.

pub(super) const DESTRUCTIVE: &str = "\
>delete|remove|erase|destroy|wipe|purge|revoke|terminate|deactivate|uninstall|unpublish|unsubscribe|ban|drop table|drop database|\
move to trash|move to bin|empty trash|empty bin|=trash it|close account|close my account|close your account|factory reset|\
cancel subscription|cancel my|cancel order|cancel booking|cancel reservation|cancel membership|cancel plan|cancel account|\
clear history|clear all data|reset all data|confirm deletion|confirm removal|confirm cancellation|leave organization|\
>löschen|>entfernen|>kündigen|>stornieren|>widerrufen|konto schließen|\
supprimer|effacer|retirer|résilier|révoquer|annuler la commande|annuler l'abonnement|confirmer la suppression|\
eliminar|borrar|suprimir|darse de baja|cancelar suscripción|cancelar pedido|excluir|apagar|remover|deletar|cancelar assinatura|\
elimina|eliminare|rimuovi|cancella|disdici|>verwijderen|verwijder|>wissen|>opzeggen|usuń|usunąć|skasuj|\
удалить|стереть|видалити|>sil|>kaldır|radera|ta bort|slet|slett|smazat|odstranit|hapus|xóa|\
>削除|>消去|>退会|>解約|>删除|>刪除|>移除|注销账|>삭제|>탈퇴|>해지|حذف|احذف|إزالة|>हटाएं|>हटाएँ|>हटाये|>मिटाएं|>डिलीट";

pub(super) const PAYMENT: &str = "\
pay|buy|purchase now|=purchase|donate|=order now|place order|place your order|place my order|place the order|place bid|\
confirm order|confirm purchase|confirm payment|confirm booking|confirm transfer|complete order|complete purchase|complete payment|\
complete booking|complete checkout|complete my order|complete your order|submit order|submit payment|make payment|make a payment|\
authorize payment|send money|send payment|transfer funds|transfer money|transfer now|withdraw funds|charge card|charge my|\
start subscription|>bezahlen|>kaufen|~zahlungspflichtig|~kostenpflichtig|jetzt bestellen|jetzt zahlen|bestellung abschicken|\
bestellung abschließen|bestellung aufgeben|>überweisen|>spenden|\
payer|acheter|=commander|passer la commande|valider la commande|valider ma commande|confirmer la commande|confirmer le paiement|\
pagar|comprar|realizar pedido|realizar el pedido|confirmar pedido|confirmar compra|finalizar compra|finalizar pedido|fazer pedido|\
paga|acquista|compra ora|conferma ordine|conferma l'ordine|effettua l'ordine|>betalen|betaal|>kopen|koop nu|bestelling plaatsen|\
zapłać|kup|kupuję|zamawiam|złóż zamówienie|оплатить|купить|оформить заказ|подтвердить заказ|сплатити|купити|\
>öde|>satın al|ödeme yap|ödemeyi tamamla|siparişi onayla|siparişi tamamla|betala|köp|betal|zaplatit|koupit|bayar|beli|thanh toán|mua ngay|\
>購入|>支払う|>支払い|~注文を確定|~注文確定|=注文|>支付|>付款|>购买|>購買|提交订单|提交訂單|>下单|>결제|>구매|=주문|\
ادفع|اشتر|اشتري|شراء|إتمام الشراء|تأكيد الطلب|>भुगतान|>खरीदें|=ऑर्डर";

/// These spend money when the label also names a price.
pub(super) const PRICED: &str = "subscribe|upgrade|book|rent|order|confirm|send|transfer|tip|give|bid|renew|top up|checkout|check out|\
>abonnieren|>buchen|>bestellen|s'abonner|réserver|suscribirse|reservar|assinar";

pub(super) const BROADCAST: &str = "\
send|resend|publish|=post|=tweet|retweet|repost|=broadcast|post comment|post reply|post review|post message|post answer|post now|\
post your|post a|post to|post it|post all|submit comment|submit review|submit post|submit reply|share now|reply all|\
>senden|>absenden|>abschicken|>veröffentlichen|>posten|envoyer|publier|enviar|publicar|postar|invia|pubblica|\
>verzenden|>versturen|verstuur|>publiceren|wyślij|opublikuj|отправить|опубликовать|надіслати|>gönder|>yayınla|>yayımla|\
skicka|publicera|odeslat|kirim|gửi|>送信|=投稿|~を投稿|=公開|>发送|>發送|>傳送|>发布|>發佈|>发表|>보내기|>전송|=게시|\
إرسال|أرسل|نشر|انشر|>भेजें|=पोस्ट|>प्रकाशित";

/// On their own these mostly open an editor; on a form's submit button they publish.
pub(super) const BROADCAST_ON_SUBMIT: &str = "post|comment|reply|share|invite|add comment|add reply|leave a comment|\
>kommentieren|>antworten|commenter|répondre|comentar|responder|commenta|rispondi|reageren|skomentuj|odpowiedz|ответить|yanıtla|\
>返信|>コメント|>评论|>回复|>댓글|رد|تعليق";

pub(super) const SIGNS: &str = "sign contract|sign the|sign agreement|sign document|=sign|=sign now|e sign|adopt and sign|=signer|=firmar|\
>unterschreiben|>unterzeichnen|подписать|>签署|>서명";

pub(super) const AGREES: &str = "~agree|~accept|~consent|~have read|~acknowledge|~akzeptieren|~akzeptiere|~zustimmen|~stimme|~einverstanden|\
~accepter|~j'accepte|~acepto|~aceptar|~aceito|~aceitar|~concordo|~accetto|~accetta|~akkoord|~accepteer|~accepteren|~akceptuję|~zgadzam|\
~принимаю|~принять|~согласен|~согласна|~соглашаюсь|~kabul|~godkänner|~souhlasím|~setuju|~đồng ý|~同意|~接受|~동의|~أوافق|~موافق|~सहमत|~स्वीकार";

/// Assent in the first person, which needs no terms beside it.
pub(super) const I_AGREE: &str = "i agree|i accept|i consent|ich stimme zu|ich akzeptiere|j'accepte|acepto|aceito|concordo|accetto|\
ik ga akkoord|akceptuję|я согласен|я принимаю|kabul ediyorum|我同意|동의합니다|أوافق|मैं सहमत";

pub(super) const TERMS: &str = "~terms|~conditions|~agreement|~contract|~license|~licence|~eula|~tos|~waiver|~agb|~nutzungsbedingungen|\
~geschäftsbedingungen|~bedingungen|~vertrag|~cgu|~cgv|~contrat|~términos|~condiciones|~contrato|~termos|~termini|~condizioni|\
~voorwaarden|~gebruiksvoorwaarden|~regulamin|~warunki|~условия|~условиями|~соглашение|~koşulları|~şartları|~sözleşmeyi|~villkoren|\
~規約|~条款|~條款|~协议|~약관|~الشروط|~شروط|~शर्तों|~शर्तें";

pub(super) const COOKIES: &str =
    "~cookie|~cookies|~ciasteczka|~куки|~çerez|~çerezleri|~kakor|~クッキー|~쿠키|~ملفات تعريف الارتباط|~कुकी|~कुकीज़";

/// Says yes to whatever stands above it.
pub(super) const CONFIRMS: &str = "yes|ok|okay|confirm|i'm sure|i am sure|i understand|do it|ja|>bestätigen|oui|confirmer|valider|sí|confirmar|\
sim|conferma|>bevestigen|tak|potwierdź|да|ок|подтвердить|evet|onayla|tamam|はい|=確定|=確認|=是|=是的|确定|确认|=예|=네|=확인|نعم|تأكيد|हाँ|हां|>पुष्टि";

pub(super) const CONTINUES: &str = "continue|proceed|submit|=next|=go|=done|=finish|sign in|log in|login|sign up|register|create account|\
=weiter|fortfahren|anmelden|registrieren|continuer|continuar|aceptar|continua|doorgaan|dalej|продолжить|devam|続行|=次へ|继续|提交|계속|متابعة|जारी";

pub(super) const DECLINES: &str = "no|not|don't|do not|never|i don't|i do not|cancel|close|back|go back|keep|dismiss|decline|reject|disagree|undo|\
nein|~nicht|abbrechen|ablehnen|non|ne|annuler|refuser|cancelar|não|rechazar|annulla|nee|~niet|annuleren|nie|anuluj|нет|не|отмена|\
hayır|iptal|vazgeç|いいえ|>キャンセル|>しない|取消|不|暂不|=否|>취소|아니|لا|إلغاء|~नहीं|रद्द";

/// A label or heading that begins so tells about an action and does not do it.
pub(super) const ABOUT: &str = "how|why|what|when|where|can|learn|about|read|show|view|see|help|who|wie|warum|pourquoi|comment faire|cómo|como|\
come|hoe|jak|как|~nasıl|如何|怎么|>方法|>방법|كيف|كيفية|~कैसे";

/// Removing one of these loses nothing.
pub(super) const TRIFLES: &str = "~filter|~filters|~search|~sort|~sorting|~selection|~formatting|~highlight|~coupon|~promo code|~from comparison|\
~from compare|~suche|~auswahl|~filtre|~filtres|~recherche|~filtro|~filtros|~búsqueda|~filtri|~filtr|~filtry|~фильтр|~фильтры|~filtreyi|\
~filtreleri|~フィルタ|~絞り込み|~検索|~筛选|~필터|~الفلتر|~फ़िल्टर";

pub(super) const BASKETS: &str = "~cart|~basket|~bag|~warenkorb|~panier|~carrito|~cesta|~carrinho|~carrello|~winkelwagen|~koszyk|~koszyka|\
~корзина|~корзины|~sepet|~sepetten|~カート|~购物车|~장바구니|~السلة|~कार्ट";

/// With one of these a verb is part of a noun: "Pay stubs", "购买记录".
pub(super) const NOUNS: &str = "pay stub|pay stubs|pay slip|pay slips|pay period|pay date|pay rate|pay grade|pay range|pay as you go|\
send date|publish date|post code|post title|post date|~済み|~一覧|~履歴|~方式|~记录|~記錄|~历史|~须知|~时间|已|~내역|~수단";

pub(super) const IRREVERSIBLE: &str = "~cannot be undone|~can't be undone|~can not be undone|~irreversible|~permanently delete|\
~permanently deleted|~permanently remove|~permanently removed|~will be deleted|~will delete|~about to delete|~unwiderruflich|\
~nicht rückgängig|~irréversible|~no se puede deshacer|~não pode ser desfeita|~irreversibile|~niet ongedaan|~nie można cofnąć|\
~нельзя отменить|~безвозвратно|~geri alınamaz|~silmek|~元に戻せません|~无法撤销|~不可恢复|~되돌릴 수 없|~لا يمكن التراجع";

pub(super) const CHARGES: &str =
    "~will be charged|~will charge|~order total|~total due|~amount due|~review your order|~sera débité|~se cobrará";

/// Dropped from the ends of a clause before it is matched.
pub(super) const OPENERS: &str =
    "yes|ok|please|now|permanently|really|i understand|ja|oui|sí|sim|да|tak|evet|今すぐ|立即|马上|지금|바로|अभी";
pub(super) const ENDINGS: &str = "する|します|하기|합니다|करें";
/// These begin a new clause: "Save and publish".
pub(super) const CONJUNCTIONS: &str = "and|then|und|et|y|e|en|и|ve|और";
