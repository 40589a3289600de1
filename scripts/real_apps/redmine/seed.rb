# A project with a manager, a developer and a wiki page. Nobody can sign in as the administrator.
Redmine::DefaultData::Loader.load("en")
Setting.login_required = "1"
Setting.rest_api_enabled = "1"
Setting.notified_events = []
User.find_by_login("admin").update_column(:hashed_password, "")

project = Project.create!(name: "Harbour", identifier: "harbour")
kim, = [%w[kim Kim Berg Manager], %w[ola Ola Strand Developer]].map do |login, first, last, role|
  user = User.create!(login: login, firstname: first, lastname: last, mail: "#{login}@example.com", language: "en")
  Member.create!(project: project, user: user, roles: [Role.find_by_name(role)])
  user.pref.save!
  user
end
page = WikiPage.new(wiki: project.reload.wiki, title: "Wiki")
page.save_with_content(WikiContent.new(text: "h1. Harbour\n\nThe quay opens at nine.", author: kim))
