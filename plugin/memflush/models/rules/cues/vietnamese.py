"""Vietnamese cues, in the notation that `cue.py` describes. They also serve text typed without accents."""

from memflush.models.rules.cues.cue import Cue

COMMON_WORDS = """
    minh toi tui khong ko duoc dc nhe nha cua cho voi nay roi chua nhung cung thi la va nhieu nguoi ngay gio
    thang tuan lam giup phai nho chot dung biet muon sau truoc trieu vay thoi luon dang se cai mot di oi gi
    nao chi anh em nua moi hoi xong qua khi neu bao tien viec
"""
"""Without accents, and no words of English."""

CUES = {
    Cue.DECISION: """
        chốt, quyết định, quyết rồi, đã chọn, (mình|tôi|tui|anh|em|chị) chọn, ^chọn, thống nhất,
        sẽ (dùng|xài|đi|lấy|làm|thuê), (chuyển|đổi) (hết |hẳn |)(sang|qua), giữ nguyên,
        (dùng|lấy|chọn|đi|làm) … (luôn|vậy)$, cứ (dùng|để|lấy), phương án là
    """,
    Cue.RULE: """
        bắt buộc, nhất định, (không|ko|k) (được|đc|thể|cho phép|hỗ trợ), cấm, tối đa, tối thiểu, ngân sách,
        (không|ko|đừng) (quá|vượt), giới hạn, hạn chót, hạn (là|nộp|cuối), deadline, dị ứng, kiêng, chậm nhất,
        muộn nhất, trễ nhất, chỉ (được|có|rảnh|nhận), phải (xong|có|nộp|về|dưới|trước|là), phải … trước,
        tuyệt đối, (không|ko) (ăn|đi|uống|leo|dùng) … được, đổ lại, trở xuống, trở lên, ít nhất,
        phải (từ|trên)
    """,
    Cue.OPEN_QUESTION: """
        chưa (biết|rõ|chắc|chốt|quyết|chọn|tính|trả lời|xác nhận|báo|hỏi), (không|ko) (chắc|rõ),
        (không|ko) biết … (không|ko|hay|chưa), phân vân, đang (cân nhắc|chờ|đợi),
        (cần|phải|để) … hỏi (lại|thêm), (cần|phải|để) hỏi, (tính|quyết|chốt|bàn) sau, (để|bỏ) ngỏ,
        chờ … (trả lời|xác nhận|báo), còn (chờ|đợi|tùy|tuỳ), chưa (duyệt|đồng ý|có kết quả)
    """,
    Cue.PREFERENCE: """
        thích, ghét, ưa, ưu tiên, (không|ko) (ăn|uống|muốn), ăn chay, gọi (mình|tôi|tui|anh|em|chị) là, xưng,
        trả lời … (ngắn|gọn), đừng (dùng|gửi|thêm|gọi|nhắn), thói quen
    """,
    Cue.STANDING: """
        luôn luôn, ^luôn, (mình|tôi|bạn) luôn, lúc nào cũng, (không|đừng|ko) bao giờ, từ (giờ|nay|bây giờ),
        (lần|về) sau, sau này, mặc định, mỗi (lần|khi|ngày|tuần|tháng|sáng|tối),
        h(à|ằ)ng (ngày|tuần|tháng|năm), thường
    """,
    Cue.CORRECTION: """
        nhầm, nói lộn, sai rồi, đính chính, sửa lại, ý (mình|tôi|tui|anh|em) là, (không|ko) phải,
        chứ (không|ko), (thật|thực) ra, mới đúng, dời (sang|qua|lại|đến), đổi (thành|lại)
    """,
    Cue.REBUKE: """
        đừng, hỏi (mình|tôi|tui|anh|em|chị) trước, phải hỏi, tự ý, ai (bảo|kêu|cho),
        (mình|tôi|tui) (có|đâu có) (nói|bảo|kêu|nhờ), bớt
    """,
    Cue.OUTCOME: """
        đã (đặt|mua|trả|ký|nộp|gửi|chuyển|cọc|thanh toán|sửa|cài|hủy|huỷ|duyệt|nhận|xong),
        (đặt|mua|ký|nộp|cọc|thanh toán|sửa|cài|duyệt|chuyển khoản) … (rồi|xong), xong rồi, thành công,
        (hóa|hoá) ra, nguyên nhân là, chạy (được|lại|ổn) rồi
    """,
    Cue.MODAL: "phải, cần, nên, chỉ, không, ko, đừng, trước, dưới",
    Cue.PLAN: "sẽ, định, dự định, kế hoạch, muốn",
    Cue.DUTY: "phụ trách, lo, đảm nhận, chịu trách nhiệm, giao cho, quản lý",
    Cue.STATE: "là, ở, có, tên, bị, nằm, đang dùng, địa chỉ, số, cổng, sinh nhật, tuổi",
    Cue.PERSONAL: "mình, tôi, tui, tớ, em, anh, chị, vợ, chồng, mẹ, bố, ba, con, bé, sếp, nhà, công ty",
    Cue.PROFILE: """
        dị ứng, ăn chay, tiểu đường, huyết áp, mang thai, sinh nhật, tên là, sống ở, múi giờ, địa chỉ,
        ngân sách, hạn chót, lương, tiền nhà, trả lời, emoji, xưng
    """,
    Cue.DATE: """
        thứ (hai|ba|tư|năm|sáu|bảy|#), chủ nhật, (tuần|tháng|năm) (sau|tới), cuối (tuần|tháng|năm), đầu tháng,
        tết
    """,
    Cue.QUANTITY: """
        triệu, nghìn, ngàn, trăm, tỷ, (hai|ba|bốn|năm|sáu|bảy|tám|chín|mười) (người|ngày|tuần|giờ|lần|tuổi)
    """,
    Cue.REASON: "vì, tại vì, bởi, do, cho nên, kẻo, để khỏi",
    Cue.QUESTION: """
        (không|ko|hông|chưa|nhỉ|hả|sao)( (bạn|em|vậy|ta|ạ|nhỉ)|)$, bao (nhiêu|lâu|xa), (thế|như|khi|cái) nào,
        là gì, gì( (vậy|đây|nhỉ)|)$, ở đâu, tại sao, làm sao, mấy giờ, (được|bằng|là|có|mất) mấy,
        ^(sao|ai|có nên), là … hay, nào (hơn|* hơn), (đúng|phải) (không|ko)$, ra sao, (bn|bnhiu),
        # (nhân|chia|cộng|trừ) #
    """,
    Cue.REQUEST: """
        (giúp|giùm|dùm|hộ) (mình|tôi|tui|anh|em|chị|tớ|với|cái),
        cho (mình|tôi|tui|anh|em) (xin|hỏi|biết|xem|vài),
        ^(tìm|viết|dịch|tính|kiểm tra|xem|gợi ý|soạn|kể|giải thích|tóm tắt|liệt kê),
        ^(so sánh|nhắc|tra|thử|check|lên (kế hoạch|lịch|danh sách)|tạo)
    """,
    Cue.HYPOTHETICAL: """
        giá (mà|như), ước gì, giả sử, nếu (mà|như|trúng|sau này|có tiền), lỡ, biết đâu, có (lẽ|khi), hay là,
        (ngày|hôm|lúc) nào đó, (nói|hỏi|nghĩ) (vui|chơi|vậy thôi|thế thôi), đùa, giỡn, tò mò, mơ, tưởng tượng
    """,
    Cue.PASSING: """
        mệt, chán, buồn ngủ, đói, thời tiết, trời (mưa|nóng|nắng|lạnh|đẹp), kẹt xe, tắc đường,
        (chờ|đợi) (chút|tí|xíu), đi (ngủ|ăn) đây, c(ả|á)m ơn, quá$, ghê, nghe (hay|ổn), có vẻ, chuyện cười,
        nhạt, dở, buồn cười, mắc cười, dễ thương, ăn trưa, trà sữa, rảnh quá, lười, vui thật
    """,
    Cue.LATELY: "trời ơi, ôi, hôm (nay|qua), sáng nay, tối (nay|qua), nãy, vừa mới",
    Cue.JEST: "haha*, hihi*, hehe*, kk*",
    Cue.PROPOSAL: """
        đề xuất, gợi ý, đề nghị, khuyên, nên, có thể, hay là, thử, phương án, tốt nhất,
        (bạn|anh|chị) (có |)muốn, thì sao, được không, hợp lý
    """,
    Cue.ACCEPTANCE: """
        (làm|cứ|chốt|quyết) (như |)(vậy|thế), theo (ý|cách|lời) (bạn|em|đó), (làm|chốt|triển) (đi|luôn)$,
        ^đồng ý, ^chốt$, ^(ý hay|hợp lý|được đó|được đấy), (cái|cách|phương án) (đó|này|đấy) (đi|nhé|nha),
        vậy đi$, ^(chọn |lấy |)(cái|cách|phương án) (đầu|thứ *|#)( đi| nhé|)$,
        ^(làm|lấy|chọn|dùng|đặt) (cái|cách) (đó|này|đấy), ^hay (đó|đấy), theo (vậy|đó),
        (vậy|thế) (nhé|nha|cũng được)$
    """,
    Cue.ASSENT: "^(ừ|ừm|ok|oke|okay|được|vâng|dạ|có|uh)( nhé| nha| em| bạn|)$",
    Cue.REJECTION: """
        ^(thôi|không|ko)$, ^thôi (khỏi|không|ko|bỏ), khỏi$, (không|ko) cần,
        (đắt|mắc|xa|phức tạp|rắc rối) (quá|lắm)
    """,
    Cue.RETRACTION: "^(thôi |)(bỏ đi|quên đi|bỏ qua|đùa thôi)$",
    Cue.DONE: """
        đã (đặt|hủy|huỷ|cài|triển khai|nộp|sửa|thanh toán|lên lịch|chuyển), ^xong, nguyên nhân là,
        mã (đặt|đơn)
    """,
    Cue.NOTING: """
        ghi, nhớ, lại, chú, lưu, ý, kỹ, đừng quên, hãy, giúp, giùm, dùm, hộ, tôi,
        (cái|điều|việc|chuyện) (này|đó), là, nè
    """,
    Cue.FIRST: "(cái|cách|phương án) (đầu|1|một|thứ nhất)",
    Cue.SECOND: "(cái|cách|phương án) (2|hai|thứ hai)",
    Cue.THIRD: "(cái|cách|phương án) (3|ba|thứ ba)",
    Cue.DEPENDENT: "^(nó|vì|tại|nên|nhưng|mà|chứ|cái (đó|này)|chỗ đó|(anh|chị|cô|ông|bà) ấy|họ|như vậy)",
    Cue.FILLER: "à, ừ, ờ, ok, oke, vậy, thế, thì, và, với, còn, mà, rồi, này, bạn, em, hãy, được, tiện",
}
