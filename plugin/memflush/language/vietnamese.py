"""Vietnamese, as data. `shape.py` says what each field holds."""

from memflush.language.shape import Dates, Language, Prompts, Requests, Secrets, Wording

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
    numbers="- một hai ba bốn năm sáu bảy tám chín mười",  # the word for zero is also "not"
    negations="không ko chẳng chưa đừng cấm",
    conditions="nếu",
    filler="sẽ nhé",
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
        sections="Quyết định|Ràng buộc|Câu hỏi còn mở|Sở thích|Đính chính|Thông tin|Kết quả",
        why="Lý do: ",
        owner="Phụ trách: ",
        until="Đến: ",
        replaces="Thay cho: ",
        by="Nguồn: ",
    ),
)
