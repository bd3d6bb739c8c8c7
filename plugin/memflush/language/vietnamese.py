"""Vietnamese, as data. `shape.py` says what each field holds."""

from memflush.language.shape import (
    Dates,
    Language,
    Prompts,
    Requests,
    RuleCues,
    Secrets,
    Stances,
    Values,
    Wording,
)

VIETNAMESE = Language(
    code="vi",
    own_letter="(?i:[ăđơư\u1ea0-\u1ef9])",
    alphabet="a-z",
    function_words="""
        à ai ạ bao bị các cái cho chúng có của đã đang đâu để đó được gì khi là mà mình một nào này nhé nhiêu
        những ở mấy tụi sao sẽ ta thì tôi trong và vào vậy về với
        cua duoc gi khi nao nhieu nhung trong voi
    """,
    joints="""
        bằng bởi chạy dùng do đặt đến không làm lưu nằm sống tại thuộc trên dưới từ viết
    """,
    glued_joints="phục vụ|cung cấp|sử dụng|phụ trách|quản lý|triển khai",
    times="ngày tuần tháng",
    negations="không khong ko chẳng chả chưa đừng cấm",
    conditions="nếu",
    filler="nhé",
    empty_words="nguoi dung cua khong",
    small_talk="""
        xin chao, chao, alo, buoi sang, buoi toi, tam biet, ngu ngon, chuc, hen gap lai, khoe khong,
        co khoe khong, van khoe, mot ngay, tot lanh, vui ve, con ban,
        cam on, oke, oki, u, uh, um, vang, da, duoc, tot, tuyet, tuyet voi, hay, hieu, biet, dung roi, chuan,
        on, xin loi, khong, vay thoi, the thoi,
        khong co gi, khong co chi, khong sao, rat vui, duoc giup, can gi, can giup gi, co the giup gi, gi nua,
        them, cu nhan, cu goi, cu hoi, cho ban, hom nay,
        ban, em, anh, chi, minh, nhe, nha, a, nhieu, qua, lam, roi, oi, vay, ha, co
    """,
    chatter="""
        cảm chào chờ chút cứ đi đợi đồng đúng ghê giỏi hay hiểu không ko làm lắm luôn nha nhỉ nữa ơi ơn quá
        rất rồi thật thế thôi tiếp tốt trời tục tuyệt ừ vâng vui xíu ý bạn
    """,
    wishes=r"chuc mung (?:nam moi|sinh nhat|giang sinh)|(?:chuc (?:\w+ )?)?"
    "(?:thu (?:hai|ba|tu|nam|sau|bay)|chu nhat|cuoi tuan|nam moi|sinh nhat|giang sinh|tet) vui ve",
    dates=Dates(
        weekdays="thu hai, thu ba, thu tu, thu nam, thu sau, thu bay, chu nhat",
        counts="mot, hai, ba, bon|tu, nam, sau, bay, tam, chin, muoi, muoi mot, muoi hai",
        spans={
            "day": ("ngay|hom", "(?:hom|sang) nay", "(?:hom|toi|dem) qua", "hom kia"),
            "week": ("tuan", "tuan nay", "tuan (?:truoc|roi|qua)"),
            "month": ("thang", "thang nay", "thang (?:truoc|roi)"),
            "year": ("nam", "nam nay", "nam (?:ngoai|truoc)"),
        },
        numbered_date="(?:<day> )?thang <month>(?:(?: nam |/|, )<year>)?",
        before_year="nam",
        before_weekday="(?:hom|vao) ",
        ago="truoc",
        days=r"\bngày \d\d?(?:/| tháng )\d\d?(?:(?:/| năm )\d{4})?|\b(?:hôm nay|hôm qua|ngày mai)\b",
    ),
    values=Values(
        numerals="""
            1=một|mốt|mot 2=hai 3=ba 4=bốn|bon|tư 5=năm|lăm|rưỡi|ruoi 6=sáu 7=bảy|bẩy 8=tám 9=chín 10=mười
            0=linh|lẻ 0.5=nửa
        """,
        scales="""
            10=mươi|muoi|chục|chuc 100=trăm|tram 1e3=nghìn|ngàn|nghin|ngan 1e6=tr|triệu|trieu|củ 1e9=tỷ|tỉ|ty
        """,
        hints="2=đôi|cặp 5=nam 6=sau 7=bay 8=tam 9=chin 12=trưa 30=rưỡi|nửa 50=nửa",
        ambiguous=r"(?:một|mốt|mot|ba|tư|năm|chín|linh|lẻ|nửa|củ|chuc|tram|ngan|ty)\b",
        durations="phut, gio|tieng, ngay|dem, tuan, thang, nam",
        hour_marks=r"(?:h|g|giờ|gio)(?![^\W\d])",
        days_ahead="mai, (?:ngay|sang|chieu|toi|bua) mot|ngay kia",
        spans_ahead={"week": "tuan (?:sau|toi)", "month": "thang (?:sau|toi)"},
        weekend="cuoi tuan",
        month_end="(?:cuoi|het) thang",
        short_weekdays=", ".join([*(f"(?:thu |t){day}" for day in range(2, 8)), "cn"]),
        day_of_month="(?:ngay|mung|mong|hom) <day>",
        next="sau|toi",
        last="truoc|roi",
        kin="mẹ|má, bố|ba(?! (?:mươi|chục|trăm|nghìn|ngàn|triệu))|cha, vợ, chồng, chị gái|em gái, "
        "anh trai|em trai, con trai, con gái, bà nội|bà ngoại",
    ),
    stances=Stances(
        clause_openers="và|còn|nhưng|vì|nên|mà|va|nhung",
        no_denials=r"(?:đừng|dung) (?:có )?qu[êe]n|(?:không|khong|ko) (?:chỉ|những|sao|gian|khí|vấn đề)"
        r"|(?:được|đc|dc|duoc|đúng|phải|hay) (?:không|khong|ko|k|chưa)(?! \w)|hàng không",
        soft_denials="tránh|tranh|từ chối|khỏi|khoi|thôi|thoi|bỏ|bo|hủy|huỷ|ngừng|dừng|nghỉ|đóng|loại|trừ"
        "|miễn|kiêng|dị ứng|di ung|ghét|thiếu|hết|thay|chuyển|đổi|chỉ|tối đa|tối thiểu|giới hạn|trong vòng"
        "|dưới|trước|sau|mới|chờ|đợi|vẫn|giữ|hoãn|quá|bắt buộc|k|hok|hông|dung|chua|cam|chang|cha",
        auxiliaries="dc đc duoc được thể phải cần can muốn muon nên bao giờ hề nữa nua nha nhe đâu hết gi co",
        suppositions="giá (?:mà|như)|gia ma|ước gì|uoc gi|giả sử|gia su|phải chi|lỡ|lo ma|biết đâu|đang tính"
        "|n[ếe]u(?! (?:được|dc|đc|cần))|có lẽ|có khi",
        hedges="nếu|khi|giả sử|ước|mơ|trường hợp|có thể|có lẽ|cân nhắc|đang tính|ý tưởng|muốn|khoảng|đề xuất"
        "|gợi ý|khuyên",
        offers="đề xuất|đề nghị|gợi ý|khuyên|nên|có thể|có muốn|hay là|theo mình|theo em|theo tôi|mình nghĩ"
        "|em nghĩ|tôi nghĩ|tốt nhất|thử|cân nhắc",
        acceptances="ok|oke|okie|oki|ừ|ừm|uh|uhm|um|vâng|dạ|được|đc|dc|duoc|chốt|chot|đồng ý|dong y|duyệt"
        "|triển|vậy đi|vay di|thế đi|làm đi|lam di|cứ thế|hợp lý|hop ly|chuẩn|ổn|hay đó",
        refusals="thôi|thoi|khỏi|khoi|dẹp|bỏ|để sau|de sau|k|hok|hông",
        limits="không (?:được )?(?:vượt|quá|dưới)",
        deferrals=r"(?:để|de) (?:\w+ )?(?:tính|tinh|xem|coi|nghĩ|hỏi|hoi|bàn)|tính sau|tinh sau|suy nghĩ"
        "|cân nhắc|từ từ|(?:xa|mắc|đắt|tốn|ồn|lâu|cực|phiền) (?:quá|lắm)",
        corrections="khoan|sửa|sua lai|nhầm|nham|à không|a ko|đổi|doi lai|lộn|thôi|thoi|mới đúng|moi dung",
        changes="chuyển (?:sang|qua)|đổi (?:sang|qua|thành)|thay vì|từ (?:giờ|nay)|bây giờ|không còn|nữa|dời",
        returns="(?:quay|trở|đổi|chuyển|dùng) (?:lại|về)|như cũ",
        asides="à|à mà|à quên|mà này|nhân tiện|tiện thể|a ma",
        epitaphs="(?:da )?(?:khong (?:con )?(?:dung|can)|het hieu luc|loi thoi)(?: nua| roi)?"
        "|da (?:huy|bo|xong)|(?:da )?(?:huy|bo|sai|xong) roi",
    ),
    requests=Requests(
        stems="nho|ghi|quen|luu",
        lead_ins="a|va|voi|ma|hay|xin|lam on|vui long|ban|em|anh|chi|cau|may|oi|nay",
        imperatives=r"(?:ghi nho|nho (?:la|rang|ky|ki|lay|cho ky)|ghi (?:lai|chu lai))\b"
        r"|(?:note lai|luu y|luu (?:lai|vao bo nho))\b"
        r"|nho (?:giup|gium|dum|ho) (?:minh|toi|tui|anh|em|chi|to|tao)\b"
        r"|nho (?:cai|dieu|viec|chuyen) nay\b|dung (?:co )?quen\b",
        anywhere=r"\b(?:ghi )?nho (?:nhe|nhen|nghen)\b|\bhay (?:ghi )?nho\b"
        r"|(?<!minh )(?<!toi )\bnho nha<end>",  # without accents, this is also "homesick"
        question_ends=r"\b(?:khong|chua|ko) *$",
        polite="giup",
    ),
    prompts=Prompts(
        past="(?:con|co) nho|nhac lai|(?:lan|hom|bua|tuan|thang|luc) truoc|hom qua|hoi (?:do|truoc)"
        "|truoc day|nhu cu|da (?:noi|chot|ban|chon|quyet dinh|thong nhat)",
        pointing_back="^(?:con|the con|vay)|cai (?:do|nay|ay)|thi sao",
        question_openers="(?:tai |vi )?sao",
        question_words="khi nao|o dau|bao nhieu|gi",
        due="(?:den|toi|het|thoi) han|han (?:chot|nao)|(?:phai|can) nop",
        late="(?:qua|tre) han",
        backlog="chua (?:xong|lam xong)|con (?:ton|do dang)|danh sach (?:cong )?viec",
        agenda="(?:cong )?viec|lich(?: trinh| hen)?|ke hoach|nhiem vu|(?:can|phai) lam|co gi",
        chronicle="(?:da )?(?:quyet dinh|thong nhat|thao luan)|(?<!han )chot|da (?:noi|ban|chon|lam)|xay ra",
        padding="(?:chung )?(?:toi|ta|minh)|nhung|nao|gi|con?|khong|can|phai|lam|ngay|hom|vao|sang|chieu|nay"
        "|truoc|vua roi|roi|sap|cho|xem|nhac|liet ke|dieu|chuyen|vay|nhi|nhe|hoan thanh",
        ends={"week": "het tuan", "month": "(?:cuoi|het) thang"},
        up_to=r"\btruoc (?:ngay )?<when>",
        after=r"\bsau (?:ngay )?<when>",
        since=r"\btu (?:ngay |hom )?<when>",
        between=r"(?:\btu )?<when> (?:den|toi) (?:ngay )?<when>",
    ),
    rules=RuleCues(
        every_reply="tra loi|phan hoi|xung ho|goi (?:toi|minh|anh|chi|em) la|giong dieu|ngan gon"
        "|bang tieng (?:viet|anh|duc)|emoji|gach dau dong",
        danger="di ung|(?:uong|don|lieu) thuoc|tieu duong|mang thai|hen suyen|bac si|thanh toan"
        "|chuyen (?:khoan|tien)|ngan sach|ngan hang|hoan tien|trieu"
        "|mat khau|bi mat|bao mat|rieng tu|xoa|ghi de|production|gui",
        one_task="(?:chi|rieng) (?:lan nay|hom nay)|lan nay thoi|cho (?:viec|task|email|tin nhan) nay",
        lasting="(?:dung|khong) bao gio|luon luon|tu (?:nay|gio)|du chi",
    ),
    secrets=Secrets(
        cues="khẩu khau mk mã khóa khoá",
        password=r"pass(?= (?:là|la)\b)|m[ậa]t kh[ẩa]u|mật mã|mk",
        pin="mã (?:pin|cửa|khóa|khoá)",
        key="khóa|khoá",
        spoken="mk|khau",
        links="là|la|thành|thanh",
        afterwords="nhé|nha|nhe",
        links_back="là",
        prepositions="trong|ở|của|cua|cho",
        ordinary="khong|nhieu|duoc|nhung|truoc",
    ),
    wording=Wording(
        sections="Quyết định|Ràng buộc|Câu hỏi còn mở|Sở thích|Đính chính|Thông tin|Kết quả|Việc cần làm",
        why="Lý do: ",
        owner="Phụ trách: ",
        until="Đến: ",
        due="Hạn: ",
        answer="Trả lời: ",
        changes="Thay đổi",
        replaces="Thay cho: ",
        by="Nguồn: ",
        project="Dự án: ",
    ),
)
